// What happens to a tile of sums on its way from registers to memory.
#pragma once

#include "arithmetic.hpp"

// In the order of their fields. Each pointer is that of row 0 and column 0.
struct Output {
  Sum* c;
  long pitch;
  bool is_scaled, adds_c, is_clamped;
  Sum alpha, beta, low, high;
  const Sum* bias;
  // What the zero points take off: a multiple of each column's sum of B, and a term for each row.
  const Sum* column_sums;
  Sum a_zero;
  const Sum* row_terms;
};

template <int Rows, int Vectors>
INLINED void write_tile(Sums (&sums)[Rows][Vectors], const Output& out, long row, long column,
                        Part last) {
#define FOR_EACH_SUM \
  UNROLLED for (int y = 0; y < Rows; ++y) UNROLLED for (int x = 0; x < Vectors; ++x)
  const auto read = [&](const Sum* from, int x) __attribute__((always_inline)) {
    return x + 1 < Vectors ? load<Sums>(from + x * lanes) : Sums(last.read(from + x * lanes));
  };
  const long pitch = out.pitch;
  Sum* const c = out.c + row * pitch + column;
  if (!is_integer && out.is_scaled) {
    FOR_EACH_SUM sums[y][x] *= out.alpha;
  }
  if (out.adds_c) {
    const Sum beta = is_integer ? 1 : out.beta;
    FOR_EACH_SUM sums[y][x] += beta * read(c + y * pitch, x);
  }
  if (out.bias != nullptr) {
    FOR_EACH_SUM sums[y][x] += read(out.bias + column, x);
  }
  if (is_integer && out.column_sums != nullptr) {
    FOR_EACH_SUM sums[y][x] -= out.a_zero * read(out.column_sums + column, x);
  }
  if (is_integer && out.row_terms != nullptr) {
    FOR_EACH_SUM sums[y][x] -= out.row_terms[row + y];
  }
  if (out.is_clamped) {
    using Ordered = std::conditional_t<is_integer, Integers, Reals>;
    const auto low = Ordered(broadcast(out.low));
    const auto high = Ordered(broadcast(out.high));
    FOR_EACH_SUM sums[y][x] = Sums(clamped(Ordered(sums[y][x]), low, high));
  }
  FOR_EACH_SUM {
    Sum* to = c + y * pitch + x * lanes;
    x + 1 < Vectors ? store(to, sums[y][x]) : last.write(to, Words(sums[y][x]));
  }
#undef FOR_EACH_SUM
}
