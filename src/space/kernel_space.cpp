#include "space/kernel_space.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/format.hpp"
#include "recipe/problem.hpp"

namespace burnish {
namespace {

// So that the sizes of all a recipe's kernels can be added up.
constexpr std::uint64_t max_kernel_space = (std::uint64_t{1} << 63) / max_recipe_items;

struct Members {
  std::vector<std::size_t> axes;
  std::vector<std::size_t> constraints;
};

// A constraint on no parameter at all makes a group with no axes, which comes first.
std::map<std::ptrdiff_t, Members> connect(std::span<const Axis> axes,
                                          std::span<const Expression> constraints) {
  std::vector<std::ptrdiff_t> labels(axes.size());
  std::iota(labels.begin(), labels.end(), 0);
  const auto label_of = [&](const Expression& constraint) {
    std::ptrdiff_t label = -1;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (!constraint.mentions(axes[axis].name)) continue;
      if (label < 0) label = labels[axis];
      std::ranges::replace(labels, std::ptrdiff_t{labels[axis]}, label);
    }
    return label;
  };
  for (const Expression& constraint : constraints) label_of(constraint);

  std::map<std::ptrdiff_t, Members> groups;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) groups[labels[axis]].axes.push_back(axis);
  for (std::size_t index = 0; index < constraints.size(); ++index) {
    groups[label_of(constraints[index])].constraints.push_back(index);
  }
  return groups;
}

template <class Item>
std::vector<Item> pick(const std::vector<Item>& items, std::span<const std::size_t> indices) {
  std::vector<Item> picked;
  for (const std::size_t index : indices) picked.push_back(items[index]);
  return picked;
}

Exact product_of(std::span<const Axis> axes) {
  Exact product = 1;
  for (const Axis& axis : axes) product *= static_cast<Exact>(axis.values.size());
  return product;
}

}  // namespace

KernelSpace::KernelSpace(const Kernel& kernel, const Scope& scope, const Checkpoint& checkpoint)
    : removed_(kernel.constraints.size()) {
  for (const Parameter& parameter : kernel.parameters) {
    add_axis({.name = parameter.name, .values = values_of(parameter, scope)});
  }
  Exact unvisited = cartesian();
  std::exception_ptr error;  // It stands only if no other group leaves the space empty.
  for (const auto& [label, members] : connect(axes_, kernel.constraints)) {
    const std::vector<Axis> axes = pick(axes_, members.axes);
    try {
      factors_.push_back(
          {.axes = members.axes,
           .group = Group(axes, pick(kernel.constraints, members.constraints), scope, checkpoint)});
    } catch (const InputError&) {
      if (!error) error = std::current_exception();
      continue;
    }
    const Group& group = factors_.back().group;
    unvisited /= product_of(axes);
    for (std::size_t at = 0; at < members.constraints.size(); ++at) {
      removed_[members.constraints[at]] =
          static_cast<Exact>(size_) * group.removed()[at] * unvisited;
    }
    if (__builtin_mul_overflow(size_, group.size(), &size_) || size_ > max_kernel_space) {
      throw InputError(kernel.where, formatted("kernel '{}' has more than {} configurations",
                                               kernel.name, max_kernel_space));
    }
    if (size_ == 0) return;
  }
  if (error) std::rethrow_exception(error);
}

KernelSpace::KernelSpace(std::vector<Axis> axes, std::vector<Positions> listed) {
  for (Axis& axis : axes) add_axis(std::move(axis));
  std::vector<std::size_t> all(axes_.size());
  std::iota(all.begin(), all.end(), 0);
  factors_.push_back({.axes = all, .group = Group(all.size(), std::move(listed))});
  size_ = factors_.back().group.size();
}

void KernelSpace::add_axis(Axis axis) {
  auto& positions = positions_.emplace_back();
  for (const Value& value : axis.values) positions.emplace(value.repr(), positions.size());
  axes_.push_back(std::move(axis));
}

void KernelSpace::Factor::place(std::uint64_t row, Positions& positions) const {
  for (std::size_t at = 0; at < axes.size(); ++at) positions[axes[at]] = group.row(row)[at];
}

Exact KernelSpace::cartesian() const { return product_of(axes_); }

bool KernelSpace::contains(const Positions& positions) const {
  return size_ > 0 && std::ranges::all_of(factors_, [&](const Factor& factor) {
           return factor.group.find(pick(positions, factor.axes)).has_value();
         });
}

Positions KernelSpace::sample(Random& random) const { return numbered(random.below(size_)); }

Positions KernelSpace::numbered(std::uint64_t index) const {
  Positions positions(axes_.size());
  for (std::size_t at = factors_.size(); at-- > 0;) {
    factors_[at].place(index % factors_[at].group.size(), positions);
    index /= factors_[at].group.size();
  }
  return positions;
}

Positions KernelSpace::defaults() const {
  Positions positions(axes_.size());
  for (const Factor& factor : factors_) factor.place(factor.group.nearest_to_defaults(), positions);
  return positions;
}

std::optional<Positions> KernelSpace::repair(const Positions& wanted, std::size_t kept) const {
  Positions tried = wanted;
  if (contains(tried)) return tried;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    for (std::uint32_t at = 0; axis != kept && at < axes_[axis].values.size(); ++at) {
      tried[axis] = at;
      if (contains(tried)) return tried;
    }
    tried[axis] = wanted[axis];
  }
  return std::nullopt;
}

std::vector<NamedValue> KernelSpace::values_at(const Positions& positions) const {
  std::vector<NamedValue> parameters;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    parameters.push_back({.name = axes_[axis].name, .value = axes_[axis].values[positions[axis]]});
  }
  return parameters;
}

std::optional<std::uint32_t> KernelSpace::position_of(std::size_t axis, const Value& value) const {
  const auto found = positions_[axis].find(value.repr());
  return found == positions_[axis].end() ? std::nullopt : std::optional(found->second);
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
