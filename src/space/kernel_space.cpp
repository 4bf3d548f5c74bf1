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
    axes_.push_back({.name = parameter.name, .values = values_of(parameter, scope)});
    auto& positions = positions_.emplace_back();
    for (const Value& value : axes_.back().values) {
      positions.emplace(value.repr(), positions.size());
    }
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

Exact KernelSpace::cartesian() const { return product_of(axes_); }

std::vector<NamedValue> KernelSpace::at(std::uint64_t index) const {
  std::vector<NamedValue> parameters(axes_.size());
  for (std::size_t at = factors_.size(); at-- > 0;) {
    const Factor& factor = factors_[at];
    const Row row = factor.group.row(index % factor.group.size());
    index /= factor.group.size();
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Axis& axis = axes_[factor.axes[column]];
      parameters[factor.axes[column]] = {.name = axis.name, .value = axis.values[row[column]]};
    }
  }
  return parameters;
}

std::optional<std::uint64_t> KernelSpace::index_of(std::span<const NamedValue> parameters) const {
  if (parameters.size() != axes_.size()) return std::nullopt;
  std::uint64_t index = 0;
  for (const Factor& factor : factors_) {
    std::vector<std::uint32_t> row;
    for (const std::size_t axis : factor.axes) {
      const auto parameter = std::ranges::find(parameters, axes_[axis].name, &NamedValue::name);
      if (parameter == parameters.end()) return std::nullopt;
      const auto position = positions_[axis].find(parameter->value.repr());
      if (position == positions_[axis].end()) return std::nullopt;
      row.push_back(position->second);
    }
    const auto found = factor.group.find(row);
    if (!found) return std::nullopt;
    index = index * factor.group.size() + *found;
  }
  return index;
}

std::uint64_t KernelSpace::default_index() const {
  std::uint64_t index = 0;
  for (const Factor& factor : factors_) {
    index = index * factor.group.size() + factor.group.nearest_to_defaults();
  }
  return index;
}

}  // namespace burnish
