// A block's share of the product: one tile of one matrix, and one chunk of K. The grid counts
// tiles, then the blocks of a cluster, and then clusters, whose parts `merge` adds up.
#pragma once

#include "division.h"

// What is left of a side from a tile's corner on.
struct Operand {
  const float* corner;
  unsigned line_stride, k_stride;
  int lines;

  bool is_k_major() const { return k_stride == 1; }
};

struct Task {
  Corner corner;
  Operand x, y;
  int depth;  // It may be 0.
};

// Code for an older GPU may meet a newer one's grid. A cluster's first block then does all its
// work.
constexpr bool has_clusters = __CUDA_ARCH__ >= 900;

inline bool is_spare_block() { return !has_clusters && blockIdx.y != 0; }

inline Task task_of_block(const float* a, const float* b, const Division& d) {
  const Corner corner = corner_of(blockIdx.x, d);
  const unsigned first_k = min((blockIdx.z * gridDim.y + blockIdx.y) * d.chunk, d.k);
  const auto operand = [&](const float* data, const Side& side, unsigned line) {
    return Operand{.corner = data + offset_in(side, corner.item, line, first_k),
                   .line_stride = side.line_stride,
                   .k_stride = side.k_stride,
                   .lines = static_cast<int>(side.lines - line)};
  };
  return {.corner = corner,
          .x = operand(d.is_swapped ? b : a, d.x, corner.x),
          .y = operand(d.is_swapped ? a : b, d.y, corner.y),
          .depth = static_cast<int>(min(d.chunk * (has_clusters ? 1 : gridDim.y), d.k - first_k))};
}
