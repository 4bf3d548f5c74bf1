// A convolution as a product: each output pixel is a row of A, made of its window's pixels.
#pragma once

#include "gemm/api/operands.hpp"

namespace burnish::ops::gemm {

// How windows lie along the image's width or its height.
struct Sweep {
  // Mistakes are InputErrors that name the field.
  static Sweep across(const burnish_conv_nhwc_request& request);
  static Sweep down(const burnish_conv_nhwc_request& request);

  // Of a window's tap, in the image. -1 in the padding.
  std::int64_t position(std::int64_t window, std::int64_t tap) const {
    const std::int64_t at = window * stride + tap * dilation - padding;
    return at >= 0 && at < size ? at : -1;
  }

  std::int64_t size = 0;
  std::int64_t taps = 0;
  std::int64_t stride = 0;
  std::int64_t dilation = 0;
  std::int64_t padding = 0;  // Before the image.
  std::int64_t windows = 0;
};

Operands operands_of(const burnish_conv_nhwc_request& request);

}  // namespace burnish::ops::gemm
