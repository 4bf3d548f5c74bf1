// An f32 as three bf16s that add up to it exactly, and the sums of their products.
#pragma once

#include "wgmma.cuh"

enum Piece { high, middle, low, pieces };

// Takes the nearest bf16s off both values, and gives them as one word.
inline unsigned take_nearest(float2& pair) {
  unsigned word;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(pair.y), "f"(pair.x));
  pair.x -= __uint_as_float(word << 16);
  pair.y -= __uint_as_float(word & 0xffff0000);
  return word;
}

// Only NaNs, infinities, values that round to an infinity, and some below 2^-110 cannot be cut.
class Knife {
 public:
  void cut(float2 pair, unsigned (&words)[pieces][4], int at) {
    words[high][at] = take_nearest(pair);
    words[middle][at] = take_nearest(pair);
    words[low][at] = __byte_perm(__float_as_uint(pair.x), __float_as_uint(pair.y), 0x7632);
    last_pieces_ |= __float_as_uint(pair.x) | __float_as_uint(pair.y);
  }

  bool has_lost_bits() const { return (last_pieces_ & 0xffff) != 0; }

 private:
  unsigned last_pieces_ = 0;
};

using CutX = unsigned[2][pieces][4];  // A thread's share of 64 lines by 32 of k, for two products.

// Of the nine products of pieces, three are below f32's rounding, and five are small.
//
// A tensor core truncates its sums. That does no harm to the small products, so they stay in it for
// many steps. The large ones are taken out after each step, and added in f32.
template <int Lines>
class PieceSums {
 public:
  float totals[Lines / 2] = {};

  // `y` describes [pieces][4][Lines] eights of bf16s. `meanwhile` runs beside the last products.
  void add_step(const CutX& x, unsigned long y, auto meanwhile) {
    start_large(x, y, 0);
    start_small(x, y, low, high);
    start_small(x, y, high, low);
    if constexpr (width < Lines) {
      take_large(0);
      start_large(x, y, width);
    }
    start_small(x, y, middle, middle);
    start_small(x, y, middle, high);
    start_small(x, y, high, middle);
    take_large(Lines - width);
    meanwhile();
    wait_for_products<0>(small_);
  }

  void take_small() {
#pragma unroll
    for (int at = 0; at < Lines / 2; ++at) {
      totals[at] += small_[at];
      small_[at] = 0;
    }
  }

  // Not if one is infinite or NaN, or so small that truncated subnormals would show in it.
  bool are_sound() const {
    constexpr unsigned tiny = (127 - 110) << 24;  // These are bits without the sign.
    constexpr unsigned infinite = 255U << 24;
    unsigned least = ~0U;
    unsigned greatest = 0;
#pragma unroll
    for (const float total : totals) {
      const unsigned below = 2 * __float_as_uint(total) - 1;  // Zero wraps, and is not the least.
      least = min(least, below);
      greatest = max(greatest, below + 1);
    }
    return least >= tiny && greatest < infinite;
  }

 private:
  static constexpr int width = min_of(Lines, 64);  // There are no registers for more large sums.

  void start_large(const CutX& x, unsigned long y, int first) {
    open_products();
    start_product<false>(large_, x[0][high], y + first);
    start_product<true>(large_, x[1][high], y + first + 2 * Lines);
    close_batch_of_products();
  }

  void start_small(const CutX& x, unsigned long y, Piece of_x, Piece of_y) {
    start_product<true>(small_, x[0][of_x], y + 4 * of_y * Lines);
    start_product<true>(small_, x[1][of_x], y + (4 * of_y + 2) * Lines);
  }

  void take_large(int first) {
    close_batch_of_products();
    wait_for_products<1>(large_);
#pragma unroll
    for (int at = 0; at < width / 2; ++at) totals[first / 2 + at] += large_[at];
  }

  float small_[Lines / 2] = {};
  float large_[width / 2] = {};
};
