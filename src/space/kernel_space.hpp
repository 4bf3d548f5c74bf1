// One kernel's valid configurations.
#pragma once

#include "recipe/recipe.hpp"
#include "space/component.hpp"

namespace burnish {

class KernelSpace {
 public:
  KernelSpace(const Kernel& kernel, const Scope& scope, const Checkpoint& checkpoint = {});
  // Just the listed configurations, as of a recorded run. They may repeat.
  KernelSpace(std::vector<Axis> axes, std::vector<Positions> listed);

  std::span<const Axis> axes() const { return axes_; }
  Exact cartesian() const;
  Exact size() const { return size_; }
  bool is_counted() const;  // If not, `size` and `removed` are estimates.
  // For each constraint, the configurations that it was the first to rule out. With the valid
  // ones, they add up to the Cartesian product.
  std::span<const Exact> removed() const { return removed_; }

  bool contains(const Positions& positions) const { return snap(positions) == positions; }
  // A valid configuration near any other; a valid one gives itself. It can fail if not counted.
  std::optional<Positions> snap(Positions wanted) const;

  // These need a space that is not empty.
  Positions sample(Random& random) const;         // Uniformly.
  Positions numbered(std::uint64_t index) const;  // If it is counted, and the size fits.
  Positions defaults() const;                     // The first values, or the nearest valid ones.

  // The part in which only the named parameters differ from a valid configuration.
  KernelSpace slice(const Positions& held, std::span<const std::string> free) const;

  std::optional<std::uint32_t> position_of(std::size_t axis, const Value& value) const;
  std::optional<Positions> find(std::span<const NamedValue> parameters) const;  // If valid.

 private:
  struct Factor {
    std::vector<std::size_t> axes;
    Component component;

    void place(const Positions& row, Positions& positions) const;
  };

  void add_axis(Axis axis);

  std::vector<Axis> axes_;
  std::vector<std::vector<std::uint32_t>> orders_;  // Each axis's positions, by value.
  std::vector<Factor> factors_;
  std::vector<Exact> removed_;
  Exact size_ = 1;
};

}  // namespace burnish
