// Which parameters the constraints connect, and in what order to unfold them.
#pragma once

#include "expr/expression.hpp"
#include "space/axis.hpp"

namespace burnish {

struct Members {
  std::vector<std::size_t> axes{};
  std::vector<std::size_t> constraints{};
};

// An axis with one value is a constant, and is in no component. The first component has no axes: it
// holds the constraints that need none.
std::vector<Members> find_components(std::span<const Axis> axes,
                                     std::span<const Expression> constraints);

}  // namespace burnish
