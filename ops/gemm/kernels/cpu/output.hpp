// What happens to a tile of sums on its way from registers to memory.
#pragma once

#include "arithmetic.hpp"

// Each pointer is that of row 0 and column 0.
//
// This struct and `Tiles` are set field by field, and never copied. A wide load of fields that were
// just stored waits for all earlier stores, and those of C may be far from the cache.
struct Output {
  Sum* c;
  long pitch;
  bool is_far;        // Then C is prefetched.
  bool is_unchanged;  // It spares the tests of all that follows.
  bool is_scaled, adds_c, is_clamped;
  Sum alpha, beta, low, high;
  const Sum* bias;
  // What the zero points take off: a multiple of each column's sum of B, and a term for each row.
  const Sum* column_sums;
  Sum a_zero;
  const Sum* row_terms;

  // The sums are to be stored as they are, or added to those before.
  INLINED void aim_at(Sum* start, long row_pitch, bool adds) {
    c = start;
    pitch = row_pitch;
    adds_c = adds;
    beta = 1;
    is_far = is_scaled = is_clamped = is_unchanged = false;
    bias = column_sums = row_terms = nullptr;
  }
};

#define FOR_EACH_SUM \
  UNROLLED for (int y = 0; y < Rows; ++y) UNROLLED for (int x = 0; x < Vectors; ++x)

// Calls `visit(y, start)` for each row of a tile of C.
template <int Rows>
INLINED void for_each_row(const Output& out, long row, long column, const auto& visit) {
  const long pitch = out.pitch;
  Sum* start = out.c + row * pitch + column;
  UNROLLED for (int y = 0; y < Rows; ++y, start += pitch) {
    asm("" : "+r"(start));  // Or GCC keeps each address, and runs out of registers.
    visit(y, start);
  }
}

template <int Rows, int Vectors>
INLINED void adjust_tile(Sums (&sums)[Rows][Vectors], const Output& out, long row, long column,
                         Part last) {
  const auto read = [&](const Sum* from, int x) INLINED_LAMBDA {
    from += column + x * lanes;
    return x + 1 < Vectors ? load<Sums>(from) : Sums(last.read(from));
  };
  if (!is_integer && out.is_scaled) {
    FOR_EACH_SUM sums[y][x] *= out.alpha;
  }
  if (out.adds_c) {
    const Sum beta = is_integer ? 1 : out.beta;
    for_each_row<Rows>(out, row, 0, [&](int y, const Sum* from) INLINED_LAMBDA {
      UNROLLED for (int x = 0; x < Vectors; ++x) sums[y][x] += beta * read(from, x);
    });
  }
  if (out.bias != nullptr) {
    FOR_EACH_SUM sums[y][x] += read(out.bias, x);
  }
  if (is_integer && out.column_sums != nullptr) {
    FOR_EACH_SUM sums[y][x] -= out.a_zero * read(out.column_sums, x);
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
}

template <int Rows, int Vectors>
INLINED void prefetch_tile(const Output& out, long row, long column) {
  for_each_row<Rows>(out, row, column, [](int, const Sum* start) INLINED_LAMBDA {
    UNROLLED for (int at = 0; at < Vectors * lanes; at += line_bytes / word_bytes) {
      __builtin_prefetch(start + at);
    }
  });
}

template <int Rows, int Vectors>
INLINED void write_tile(Sums (&sums)[Rows][Vectors], const Output& out, long row, long column,
                        Part last) {
  if (!out.is_unchanged) [[unlikely]]
    adjust_tile(sums, out, row, column, last);
  last.with_writer([&](const auto& write_last) INLINED_LAMBDA {
    for_each_row<Rows>(out, row, column, [&](int y, Sum* to) INLINED_LAMBDA {
      UNROLLED for (int x = 0; x < Vectors; ++x, to += lanes) {
        x + 1 < Vectors ? store(to, sums[y][x]) : write_last(to, Words(sums[y][x]));
        asm volatile("" ::: "memory");  // Stores are faster in the order of their addresses.
      }
    });
  });
}
