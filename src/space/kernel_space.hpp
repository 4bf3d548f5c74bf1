// One kernel's valid configurations.
#pragma once

#include <unordered_map>

#include "recipe/recipe.hpp"
#include "space/group.hpp"
#include "space/point.hpp"

namespace burnish {

class KernelSpace {
 public:
  KernelSpace(const Kernel& kernel, const Scope& scope, const Checkpoint& checkpoint = {});
  // Just the listed configurations, as of a recorded run. They may repeat.
  KernelSpace(std::vector<Axis> axes, std::vector<Positions> listed);

  std::span<const Axis> axes() const { return axes_; }
  Exact cartesian() const;
  Exact size() const { return static_cast<Exact>(size_); }

  bool contains(const Positions& positions) const;
  Positions sample(Random& random) const;  // Uniformly.
  Positions numbered(std::uint64_t index) const;
  Positions defaults() const;  // The first values, or the nearest valid ones.
  // A valid configuration that agrees with `wanted` on the axis `kept`, and differs little on the
  // others. Nothing, if none is found quickly.
  std::optional<Positions> repair(const Positions& wanted, std::size_t kept) const;

  std::vector<NamedValue> values_at(const Positions& positions) const;
  std::optional<std::uint32_t> position_of(std::size_t axis, const Value& value) const;
  std::optional<Positions> find(std::span<const NamedValue> parameters) const;  // If valid.

  // For each constraint, the configurations that it was the first to rule out. With the valid
  // ones, they add up to the Cartesian product.
  std::span<const Exact> removed() const { return removed_; }

 private:
  struct Factor {
    std::vector<std::size_t> axes;
    Group group;

    void place(std::uint64_t row, Positions& positions) const;
  };

  void add_axis(Axis axis);

  std::vector<Axis> axes_;
  std::vector<std::unordered_map<std::string, std::uint32_t>> positions_;  // By a value's repr.
  std::vector<Factor> factors_;
  std::vector<Exact> removed_;
  std::uint64_t size_ = 1;
};

}  // namespace burnish
