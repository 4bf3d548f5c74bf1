// Finds a tile's next layer, and the outputs that it settles. See layers.hpp.
#pragma once

#include "../layers.hpp"
#include "tile_io.cuh"

// The greater magnitude. Unlike fmaxf it keeps a NaN.
static inline float greater_magnitude(float greatest, float value) {
#if __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(greatest) : "f"(fabsf(value)));
  return greatest;
#else
  return __uint_as_float(max(__float_as_uint(greatest), __float_as_uint(value) & magnitude_bits));
#endif
}

static inline unsigned greatest_in_warp(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, value);
#else
  for (int step = 16; step > 0; step /= 2) value = max(value, __shfl_xor_sync(~0U, value, step));
  return value;
#endif
}

struct TileLayers {
  Pixels members[threads];  // The pixels in the layer.
  unsigned greatest_of_warps[threads / 32];

  Pixels& own_members() { return members[phase_of_thread() * TILE_WIDTH + column_of_thread()]; }

  // A barrier must follow before the members are used.
  INLINED Layer find(Point (&points)[held], int taps) {
    float greatest = 0;
#pragma unroll
    for (int at = 0; at < 2 * held; ++at) greatest = greater_magnitude(greatest, pixel(points, at));
    const unsigned of_warp = greatest_in_warp(__float_as_uint(greatest) & magnitude_bits);
    if (threadIdx.x % 32 == 0) greatest_of_warps[threadIdx.x / 32] = of_warp;
    __syncthreads();
    const Layer layer =
        layer_under(greatest_in_warp(greatest_of_warps[threadIdx.x % (threads / 32)]), taps);

    unsigned halves[2] = {};
    const auto mark = [&](const auto& is_member) {
#pragma unroll
      for (int at = 0; at < 2 * held; ++at) {
        if (is_member(pixel(points, at))) halves[at / held] |= 1U << at % held;
      }
    };
    if (layer.kind == Layer::nans) {
      mark([](float value) { return isnan(value); });
    } else {
      mark([&](float value) { return fabsf(value) >= __uint_as_float(layer.least); });
    }
    own_members() = Pixels{halves[1]} << held | halves[0];
    return layer;
  }

  // Those of this thread's `pending` outputs whose window holds a member.
  INLINED Pixels settled_among(Pixels pending, Area piece) {
    if (pending == 0) return 0;
    // Nearly always the thread's own pixels are enough.
    const Pixels by_own = reached_within(own_members(), (piece.height + phases - 1) / phases);
    if ((pending & ~by_own) == 0) return pending;
    return pending & reached(piece.width, piece.height);
  }

  // For a layer of infinities, beside which no other pixel counts. For each in the window of each
  // `chosen` output, calls `add` with the output's index, the pixel's row and its place in the
  // window.
  template <class Add>
  void for_each_term(Pixels chosen, Area piece, const Add& add) const {
    for (int x = 0; chosen != 0 && x < piece.width; ++x) {
      for (int phase = 0; phase < phases; ++phase) {
        for (Pixels left = members[phase * TILE_WIDTH + column_of_thread() + x]; left != 0;
             left &= left - 1) {
          const int index = __ffsll(left) - 1;
          const int row = phase + index * phases;
          for (int at = index; at >= 0; --at) {
            const int y = row - phase_of_thread() - at * phases;
            if (y >= piece.height) break;
            if (y >= 0 && (chosen >> at & 1) != 0) add(at, row, y, x);
          }
        }
      }
    }
  }

 private:
  Pixels reached(int width, int height) const {
    Pixels result = 0;
#pragma unroll 1
    for (int down = 0; down < min(phases, height); ++down) {
      const int row = phase_of_thread() + down;
      const Pixels* words = members + row % phases * TILE_WIDTH + column_of_thread();
      Pixels bits = 0;
      for (int x = 0; x < width; ++x) bits |= words[x];
      result |= reached_within(bits >> row / phases, (height - down + phases - 1) / phases);
    }
    return result;
  }
};
