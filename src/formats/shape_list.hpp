// A list of shapes to tune: CSV with a column for each dimension or choice, and one for weights.
#pragma once

#include "recipe/problem.hpp"

namespace burnish {

constexpr std::size_t most_shapes = 1024;

struct ListedShape {
  std::vector<Assignment> dimensions{};
  std::optional<double> weight{};  // How much it counts in a bundle's choice.
  Location where{};
};

// Throws an InputError.
std::vector<ListedShape> read_shape_list(const Path& path, const Recipe& recipe);

}  // namespace burnish
