// A request's sizes, strides and types: checked, and put in the recipe's terms.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "burnish/ops.h"

namespace burnish::ops::conv2d {

struct PlaneSize {
  std::int64_t width = 0;
  std::int64_t height = 0;
};

// Mistakes are InputErrors that name the field.
PlaneSize output_size(const burnish_conv2d_request& request);

// Channels, or a batch.
struct Axis {
  std::int64_t count = 1;
  std::int64_t image_stride = 0;
  std::int64_t out_stride = 0;
};

struct Geometry {
  explicit Geometry(const burnish_conv2d_request& request);

  bool is_empty() const { return out_bytes == 0; }
  bool is_one_launch() const { return loops[0].count == 1 && loops[1].count == 1; }

  std::vector<burnish_dimension> dimensions;  // And every choice but `separable`.
  // The recipe has one axis of planes. Any other takes a launch for each step, of so many bytes.
  std::array<Axis, 2> loops{};
  std::int64_t image_bytes = 0;
  std::int64_t out_bytes = 0;
  std::int64_t narrowest_element = 0;  // In bytes.
};

}  // namespace burnish::ops::conv2d
