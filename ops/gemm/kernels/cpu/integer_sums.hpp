// Sums of A's rows and B's columns. With them, zero points cost nothing in the inner loop:
//   sum((a - x)(b - y)) = sum(ab) - x sum(b) - y (sum(a) - kx)
#pragma once

#include "arithmetic.hpp"
#include "shuffles.hpp"

// Adds each word's integers to its sum.
INLINED Sums add_fields(Sums sums, Sums words, bool are_of_a) {
  const auto ones = Sums(broadcast(Field{1}));
  return are_of_a ? multiply_add(sums, words, ones) : multiply_add(sums, ones, words);
}

// Adds up the integers in `count` vectors, lane by lane.
INLINED Sums sum_of_vectors(const Byte* from, long pitch, long count, bool are_of_a) {
  constexpr int chains = 4;
  Sums sums[chains] = {};
  for (; count >= chains; count -= chains) {
    UNROLLED for (Sums& sum : sums) {
      sum = add_fields(sum, load<Sums>(from), are_of_a);
      from += pitch;
    }
  }
  for (; count > 0; --count, from += pitch) {
    sums[0] = add_fields(sums[0], load<Sums>(from), are_of_a);
  }
  return sums[0] + sums[1] + sums[2] + sums[3];
}

INLINED Sum sum_of_line(const Byte* line, long bytes, bool is_of_a) {
  const long tail = bytes % vector_bytes;
  Sums sums[] = {sum_of_vectors(line, vector_bytes, bytes / vector_bytes, is_of_a)};
  if (tail > 0) sums[0] = add_fields(sums[0], Sums(Part(tail).read(line + bytes - tail)), is_of_a);
  return totals_of(sums)[0];
}
