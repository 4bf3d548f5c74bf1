// Whether a filter is the product of a column and a row.
#pragma once

#include <span>
#include <vector>

namespace burnish::ops::conv2d {

// The row and then the column, or nothing. Their product is within a few roundings of the finite
// `weights`, and has the same zeros and signs, so that infinities come out the same. The row's
// magnitudes add up to at most 1, so that its pass cannot overflow.
std::vector<float> factors_of(std::span<const float> weights, std::size_t width);

}  // namespace burnish::ops::conv2d
