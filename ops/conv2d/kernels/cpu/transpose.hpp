// Transposes a square of vectors, with only such shuffles as every target has an instruction for.
#pragma once

#include <utility>

#include "vectors.hpp"

// Interleaves the low or the high halves of each four lanes.
template <int Half, int... Lane>
INLINED Vector zipped(Vector a, Vector b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b,
                                 Lane / 4 * 4 + 2 * Half + Lane % 4 / 2 + Lane % 2 * lanes...);
}

// The even or the odd fours of `a`, then those of `b`.
template <int Parity, int... Lane>
INLINED Vector unzipped(Vector a, Vector b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b, (Lane / 4 * 2 + Parity) * 4 + Lane % 4 ...);
}

template <int Pitch>
[[gnu::noinline]] void transpose(float* square) {
  constexpr auto all = std::make_integer_sequence<int, lanes>();
  constexpr int fours = lanes / 4;
  Vector rows[4][fours];
#pragma GCC unroll 4
  for (int four = 0; four < fours; ++four) {
#pragma GCC unroll 2
    for (int y = 0; y < 2; ++y) {
      const float* from = square + (4 * four + y) * Pitch;
      rows[y][four] = zipped<0>(load(from), load(from + 2 * Pitch), all);
      rows[y + 2][four] = zipped<1>(load(from), load(from + 2 * Pitch), all);
    }
#pragma GCC unroll 2
    for (int y = 0; y < 4; y += 2) {
      const Vector low = zipped<0>(rows[y][four], rows[y + 1][four], all);
      rows[y + 1][four] = zipped<1>(rows[y][four], rows[y + 1][four], all);
      rows[y][four] = low;
    }
  }
#pragma GCC unroll 4
  for (int y = 0; y < 4; ++y) {
#pragma GCC unroll 2
    for (int done = 1; done < fours; done *= 2) {
      Vector before[fours];
#pragma GCC unroll 4
      for (int four = 0; four < fours; ++four) before[four] = rows[y][four];
#pragma GCC unroll 2
      for (int pair = 0; pair < fours / 2; ++pair) {
        rows[y][pair] = unzipped<0>(before[2 * pair], before[2 * pair + 1], all);
        rows[y][pair + fours / 2] = unzipped<1>(before[2 * pair], before[2 * pair + 1], all);
      }
    }
#pragma GCC unroll 4
    for (int four = 0; four < fours; ++four) store(square + (4 * four + y) * Pitch, rows[y][four]);
  }
}
