// A parameter and the values that it takes in one problem.
#pragma once

#include "expr/value.hpp"
#include "space/point.hpp"

namespace burnish {

struct Axis {
  std::string name{};
  std::vector<Value> values{};
};

inline std::vector<NamedValue> values_at(std::span<const Axis> axes, const Positions& positions) {
  std::vector<NamedValue> parameters;
  parameters.reserve(axes.size());
  for (const auto& [name, values] : axes) {
    parameters.push_back({.name = name, .value = values[positions[parameters.size()]]});
  }
  return parameters;
}

}  // namespace burnish
