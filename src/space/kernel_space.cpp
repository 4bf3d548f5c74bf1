#include "space/kernel_space.hpp"

#include <algorithm>
#include <numeric>

#include "recipe/problem.hpp"
#include "space/connect.hpp"

namespace burnish {
namespace {

template <class Item>
std::vector<Item> pick(const std::vector<Item>& items, std::span<const std::size_t> indices) {
  std::vector<Item> picked;
  picked.reserve(indices.size());
  for (const std::size_t index : indices) picked.push_back(items[index]);
  return picked;
}

}  // namespace

KernelSpace::KernelSpace(const Kernel& kernel, const Scope& scope, const Checkpoint& checkpoint)
    : removed_(kernel.constraints.size()) {
  Scope constants(&scope);
  for (const Parameter& parameter : kernel.parameters) {
    add_axis({.name = parameter.name, .values = values_of(parameter, scope)});
    if (axes_.back().values.size() == 1) constants.set(parameter.name, axes_.back().values[0]);
  }
  Exact unvisited = cartesian();
  std::exception_ptr error;  // It stands only if no other component leaves the space empty.
  for (const Members& members : find_components(axes_, kernel.constraints)) {
    std::vector<const Axis*> axes;
    axes.reserve(members.axes.size());
    for (const std::size_t axis : members.axes) axes.push_back(&axes_[axis]);
    try {
      factors_.push_back(
          {.axes = members.axes,
           .component = Component(axes, pick(kernel.constraints, members.constraints), constants,
                                  checkpoint)});
    } catch (const InputError&) {
      if (!error) error = std::current_exception();
      continue;
    }
    const Component& component = factors_.back().component;
    for (const Axis* axis : axes) unvisited /= static_cast<Exact>(axis->values.size());
    for (std::size_t at = 0; at < members.constraints.size(); ++at) {
      removed_[members.constraints[at]] = size_ * component.removed()[at] * unvisited;
    }
    size_ *= component.size();
    if (size_ == 0) return;
  }
  if (error) std::rethrow_exception(error);
}

KernelSpace::KernelSpace(std::vector<Axis> axes, std::vector<Positions> listed) {
  for (Axis& axis : axes) add_axis(std::move(axis));
  std::vector<std::size_t> all(axes_.size());
  std::iota(all.begin(), all.end(), 0);
  factors_.push_back(
      {.axes = all, .component = Component(Diagram::of_rows(all.size(), std::move(listed)))});
  size_ = factors_.back().component.size();
}

void KernelSpace::add_axis(Axis axis) {
  orders_.push_back(sorted_positions(axis.values));
  axes_.push_back(std::move(axis));
}

void KernelSpace::Factor::place(const Positions& row, Positions& positions) const {
  for (std::size_t at = 0; at < axes.size(); ++at) positions[axes[at]] = row[at];
}

Exact KernelSpace::cartesian() const {
  Exact product = 1;
  for (const Axis& axis : axes_) product *= static_cast<Exact>(axis.values.size());
  return product;
}

bool KernelSpace::is_counted() const {
  return size_ == 0 || std::ranges::all_of(factors_, &Component::is_counted, &Factor::component);
}

std::optional<Positions> KernelSpace::snap(Positions wanted) const {
  if (size_ == 0) return std::nullopt;
  for (const Factor& factor : factors_) {
    const std::optional<Positions> row = factor.component.snap(pick(wanted, factor.axes));
    if (!row) return std::nullopt;
    factor.place(*row, wanted);
  }
  return wanted;
}

Positions KernelSpace::sample(Random& random) const {
  Positions positions(axes_.size());
  for (const Factor& factor : factors_) factor.place(factor.component.sample(random), positions);
  return positions;
}

Positions KernelSpace::numbered(std::uint64_t index) const {
  Positions positions(axes_.size());
  for (std::size_t at = factors_.size(); at-- > 0;) {
    const Component& component = factors_[at].component;
    const auto size = static_cast<std::uint64_t>(component.size());
    factors_[at].place(component.numbered(static_cast<Exact>(index % size)), positions);
    index /= size;
  }
  return positions;
}

Positions KernelSpace::defaults() const {
  Positions positions(axes_.size());
  for (const Factor& factor : factors_) {
    factor.place(factor.component.nearest_to_defaults(), positions);
  }
  return positions;
}

KernelSpace KernelSpace::slice(const Positions& held, std::span<const std::string> free) const {
  KernelSpace part = *this;
  part.size_ = 1;
  for (auto& [axes, component] : part.factors_) {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < axes.size(); ++column) {
      const std::size_t axis = axes[column];
      if (std::ranges::count(free, axes_[axis].name) > 0) continue;
      columns.push_back(column);
      const Value& value = axes_[axis].values[held[axis]];
      part.axes_[axis].values = {value};
      part.orders_[axis] = {0};
    }
    component.pin(pick(held, axes), columns);
    part.size_ *= component.size();
  }
  return part;
}

std::optional<std::uint32_t> KernelSpace::position_of(std::size_t axis, const Value& value) const {
  const auto value_at = [&](std::uint32_t at) -> const Value& { return axes_[axis].values[at]; };
  const auto found = std::ranges::equal_range(orders_[axis], value, precedes, value_at);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::optional<Positions> KernelSpace::find(std::span<const NamedValue> parameters) const {
  if (parameters.size() != axes_.size()) return std::nullopt;
  Positions positions;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const auto parameter = std::ranges::find(parameters, axes_[axis].name, &NamedValue::name);
    if (parameter == parameters.end()) return std::nullopt;
    const auto position = position_of(axis, parameter->value);
    if (!position) return std::nullopt;
    positions.push_back(*position);
  }
  return contains(positions) ? std::optional(positions) : std::nullopt;
}

}  // namespace burnish
