// Moves values between lanes, with only such shuffles as every target has an instruction for.
#pragma once

#include <utility>

#include "vectors.hpp"

constexpr auto every_lane = std::make_integer_sequence<int, lanes>();
constexpr int quads = lanes / 4;

// Interleaves the low or the high halves of each four lanes.
template <int Side, class T, int... Lane>
INLINED T zipped(T a, T b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b,
                                 Lane / 4 * 4 + 2 * Side + Lane % 4 / 2 + Lane % 2 * lanes...);
}

// The even or the odd fours of `a`, then those of `b`.
template <int Side, class T, int... Lane>
INLINED T dealt(T a, T b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b, (Lane / 4 * 2 + Side) * 4 + Lane % 4 ...);
}

// Each lane trades places with the one whose number differs in these bits.
template <int Bits, class T, int... Lane>
INLINED T lanes_at(T values, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(values, values, (Lane ^ Bits) % lanes...);
}

template <int Bits, class T>
INLINED T plus_lane_at(T values) {
  return values + lanes_at<Bits>(values, every_lane);
}

template <class T>
INLINED T zipped_sum(T a, T b) {
  return zipped<0>(a, b, every_lane) + zipped<1>(a, b, every_lane);
}

// Lane i is the sum of all the lanes of vector i, for up to four vectors.
template <int Count, class T>
INLINED T totals_of(const T (&vectors)[Count]) {
  T totals;
  if constexpr (Count == 1) {
    totals = plus_lane_at<1>(plus_lane_at<2>(vectors[0]));
  } else if constexpr (Count == 2) {
    totals = plus_lane_at<2>(zipped_sum(vectors[0], vectors[1]));
  } else {
    totals =
        zipped_sum(zipped_sum(vectors[0], vectors[2]), zipped_sum(vectors[1], vectors[Count - 1]));
  }
  if constexpr (lanes > 4) totals = plus_lane_at<4>(totals);
  if constexpr (lanes > 8) totals = plus_lane_at<8>(totals);
  return totals;
}

// The same for each row. Short rows share the work.
template <int Rows, int Count, class T>
INLINED void add_lanes(T (&totals)[Rows][1], const T (&vectors)[Rows][Count]) {
  constexpr int together = lesser(Rows, 4 / Count);
  UNROLLED for (int top = 0; top < Rows; top += together) {
    T group[together * Count];
    UNROLLED for (int at = 0; at < together * Count; ++at) {
      group[at] = vectors[lesser(top + at / Count, Rows - 1)][at % Count];
    }
    const T all = totals_of(group);
    const T from_lane[] = {all, lanes_at<1>(all, every_lane), lanes_at<2>(all, every_lane),
                           lanes_at<3>(all, every_lane)};
    UNROLLED for (int y = 0; y < together; ++y) {
      if (top + y < Rows) totals[top + y][0] = from_lane[y * Count];
    }
  }
}

// Calls `take(i, vector)` with each of the first `count` columns of a square of words.
INLINED void for_each_column(const Words (&square)[lanes], long count, const auto& take) {
  Words columns[4][quads];  // Of each four rows, transposed within each four lanes.
  UNROLLED for (int quad = 0; quad < quads; ++quad) {
    const Words* rows = square + 4 * quad;
    const Words low[] = {zipped<0>(rows[0], rows[2], every_lane),
                         zipped<0>(rows[1], rows[3], every_lane)};
    const Words high[] = {zipped<1>(rows[0], rows[2], every_lane),
                          zipped<1>(rows[1], rows[3], every_lane)};
    columns[0][quad] = zipped<0>(low[0], low[1], every_lane);
    columns[1][quad] = zipped<1>(low[0], low[1], every_lane);
    columns[2][quad] = zipped<0>(high[0], high[1], every_lane);
    columns[3][quad] = zipped<1>(high[0], high[1], every_lane);
  }
  UNROLLED for (int x = 0; x < 4; ++x) {
    if (x >= count) return;
    UNROLLED for (int done = 1; done < quads; done *= 2) {
      Words before[quads];
      UNROLLED for (int quad = 0; quad < quads; ++quad) before[quad] = columns[x][quad];
      UNROLLED for (int pair = 0; pair < quads / 2; ++pair) {
        columns[x][pair] = dealt<0>(before[2 * pair], before[2 * pair + 1], every_lane);
        columns[x][pair + quads / 2] = dealt<1>(before[2 * pair], before[2 * pair + 1], every_lane);
      }
    }
    UNROLLED for (int quad = 0; quad < quads; ++quad) {
      if (4 * quad + x < count) take(4 * quad + x, columns[x][quad]);
    }
  }
}
