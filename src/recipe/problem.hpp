// A Problem is a recipe made concrete: one device, one shape, and the kernels in play.
#pragma once

#include <array>

#include "recipe/recipe.hpp"

namespace burnish {

// NAME=VALUE, as the user typed it.
struct Assignment {
  std::string name{};
  std::string text{};
};

struct Selection {
  std::optional<DeviceId> device{};
  std::vector<std::string> kernels{};    // Empty: all that the device can run.
  std::vector<Assignment> dimensions{};  // Choices and scalars too.
  std::vector<Assignment> parameters{};
  std::optional<std::uint64_t> seed{};  // Of the inputs, in place of the recipe's.
};

// Every candidate is timed on the first set of inputs, and checked again on the second.
constexpr std::size_t input_set_count = 2;
template <class Item>
using PerInputSet = std::array<Item, input_set_count>;

struct Problem {
  const Recipe* recipe = nullptr;
  DeviceInfo device{};
  std::uint64_t seed = 0;
  std::vector<NamedValue> shape{};  // Choices, then dimensions.
  PerInputSet<std::vector<NamedValue>> scalars{};
  std::vector<Kernel> kernels{};  // With pinned parameters down to their one value.
  bool is_narrowed = false;       // By the selection, to less than the recipe offers this device.
  std::optional<double> flops{};
  std::optional<double> bytes{};

  // What expressions see, besides a configuration's parameters.
  Scope scope() const { return scope_on(device); }
  Scope scope_on(const DeviceInfo& other, std::size_t input_set = 0) const;
};

// The kernels that the selection allows on some device.
std::vector<Kernel> selected_kernels(const Recipe& recipe, const Selection& selection);

// `recipe` must outlive the problem.
Problem make_problem(const Recipe& recipe, const Selection& selection, const DeviceInfo& device);

struct AllowedSizes {
  std::int64_t least = 0;
  std::int64_t most = INT64_MAX;
  std::int64_t multiple = 1;
};
AllowedSizes allowed_sizes(const Dimension& dimension, const Scope& scope);

// A parameter's distinct values, in the recipe's order.
std::vector<Value> values_of(const Parameter& parameter, const Scope& scope);

}  // namespace burnish
