// One kernel's valid configurations, numbered from zero.
#pragma once

#include <unordered_map>

#include "recipe/recipe.hpp"
#include "space/group.hpp"

namespace burnish {

class KernelSpace {
 public:
  KernelSpace(const Kernel& kernel, const Scope& scope, const Checkpoint& checkpoint = {});

  std::span<const Axis> axes() const { return axes_; }
  Exact cartesian() const;
  std::uint64_t size() const { return size_; }

  std::vector<NamedValue> at(std::uint64_t index) const;
  std::optional<std::uint64_t> index_of(std::span<const NamedValue> parameters) const;
  std::uint64_t default_index() const;  // The first values, or the nearest valid ones.

  // For each constraint, the configurations that it was the first to rule out. With the valid
  // ones, they add up to the Cartesian product.
  std::span<const Exact> removed() const { return removed_; }

 private:
  struct Factor {
    std::vector<std::size_t> axes;
    Group group;
  };

  std::vector<Axis> axes_;
  std::vector<std::unordered_map<std::string, std::uint32_t>> positions_;  // By a value's repr.
  std::vector<Factor> factors_;
  std::vector<Exact> removed_;
  std::uint64_t size_ = 1;
};

}  // namespace burnish
