// The right answer, summed in float64. It shares no logic with the kernels.
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/problem.h"

namespace {

// Steps back into the image, as often as that takes.
long folded(long index, long size, int border) {
  while (index < 0 || index >= size) {
    if (border == border_constant) return -1;
    if (border == border_replicate || size == 1) return std::clamp(index, 0L, size - 1);
    if (border == border_wrap) index += index < 0 ? size : -size;
    if (border == border_reflect) index = index < 0 ? -1 - index : 2 * size - 1 - index;
    if (border == border_reflect101) index = index < 0 ? -index : 2 * size - 2 - index;
  }
  return index;
}

// A plane with its border, or what a filter makes of one.
struct Plane {
  long width;
  long height;
  std::vector<double> values = std::vector<double>(width * height);
};

Plane bordered(const void* image, long start, const Problem& p, double fill) {
  Plane plane{.width = p.width + p.filter_width - 1, .height = p.height + p.filter_height - 1};
#pragma omp parallel for if (plane.values.size() > 100'000)
  for (long y = 0; y < plane.height; ++y) {
    const long row = folded(y - p.top, p.image_height, p.border);
    for (long x = 0; x < plane.width; ++x) {
      const long column = folded(x - p.left, p.image_width, p.border);
      const long at = start + row * p.image_pitch + column;
      double& value = plane.values[y * plane.width + x];
      if (row < 0 || column < 0) {
        value = fill;
      } else if (p.reads_bytes != 0) {
        value = static_cast<const unsigned char*>(image)[at];
      } else {
        value = static_cast<const float*>(image)[at];
      }
    }
  }
  return plane;
}

Plane filtered(const Plane& from, const float* weights, long width, long height, bool is_flipped) {
  constexpr long run = 32;  // So many sums stay in registers.
  std::vector<double> taps(weights, weights + width * height);
  if (is_flipped) std::ranges::reverse(taps);
  Plane to{.width = from.width - width + 1, .height = from.height - height + 1};
  const auto sum_from = [&]<long Count>(long y, long x) {
    double sums[Count] = {};
    for (long j = 0; j < height; ++j) {
      for (long i = 0; i < width; ++i) {
        const double* pixels = &from.values[(y + j) * from.width + x + i];
#pragma omp simd
        for (long k = 0; k < Count; ++k) sums[k] += taps[j * width + i] * pixels[k];
      }
    }
    std::copy_n(sums, Count, &to.values[y * to.width + x]);
  };
#pragma omp parallel for if (to.values.size() * taps.size() > 1'000'000)
  for (long y = 0; y < to.height; ++y) {
    long x = 0;
    for (; x + run <= to.width; x += run) sum_from.operator()<run>(y, x);
    for (; x < to.width; ++x) sum_from.operator()<1>(y, x);
  }
  return to;
}

}  // namespace

void convolve(void* out, const void* image, const float* weights, Problem p, float fill,
              bool separable) {
  const bool flip = p.is_flipped != 0;
  for (long index = 0; index < p.planes; ++index) {
    Plane plane = bordered(image, index * p.image_plane, p, fill);
    if (separable) {
      plane = filtered(plane, weights, p.filter_width, 1, flip);
      plane = filtered(plane, weights + p.filter_width, 1, p.filter_height, flip);
    } else {
      plane = filtered(plane, weights, p.filter_width, p.filter_height, flip);
    }
    for (long y = 0; y < p.height; ++y) {
      for (long x = 0; x < p.width; ++x) {
        const double sum = plane.values[y * p.width + x];
        const long at = index * p.out_plane + y * p.out_pitch + x;
        if (p.writes_bytes != 0) {
          static_cast<unsigned char*>(out)[at] =
              static_cast<unsigned char>(sum > 0 ? std::nearbyint(std::min(sum, 255.0)) : 0);
        } else {
          static_cast<float*>(out)[at] = static_cast<float>(sum);
        }
      }
    }
  }
}
