// One launch's arguments, and how its sums become C.
#pragma once

#include "merge.hpp"
#include "plan.hpp"

struct Job {
  void* c;
  bool adds_c;
  const void* a;
  const void* b;
  const Byte* weights;  // Packed. It is null if `b` is not.
  const Sum* bias;
  const float* scales;
  const int* offsets;
  const Problem& p;
  const Scalars& with;
  const Plan& plan;

  bool is_requantised() const { return is_integer && p.c_type != type_i32; }

  // For C from a row on. Between blocks of K, C itself holds the sums so far.
  INLINED Output output(long item, long top, bool is_first, bool is_last) const {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    using Limits = std::numeric_limits<int>;
    const bool has_bounds = is_integer ? with.least > Limits::min() || with.greatest < Limits::max()
                                       : with.low > -infinity || with.high < infinity;
    return {.c = static_cast<Sum*>(c) + item * p.c.batch + top * p.c.row,
            .pitch = p.c.row,
            .is_scaled = with.alpha != 1,
            .adds_c = adds_c || !is_first,
            .is_clamped = is_last && has_bounds,
            .alpha = is_integer ? 1 : Sum(with.alpha),
            .beta = is_integer || !is_first ? 1 : Sum(with.beta),
            .low = is_integer ? Sum(with.least) : Sum(with.low),
            .high = is_integer ? Sum(with.greatest) : Sum(with.high),
            .bias = is_last ? bias : nullptr};
  }

  [[gnu::noinline]] void merge(WaitingSums waiting, const Region& region) const {
    const long rows = region.bottom - region.top;
    const long left = region.left;
    if (!is_requantised()) {
      const Output out = output(region.item, region.top, true, true);
      waiting.for_each(rows, region.right - left,
                       [&](Sums sums, long row, long column, long count) {
                         Sums tile[1][1] = {{sums}};
                         write_tile(tile, out, row, left + column, Part(count * word_bytes));
                       });
      return;
    }
    const Requantiser requantiser(p.c_type, with);
    const long pitch = p.c.row;
    Byte* corner = static_cast<Byte*>(c) + region.item * p.c.batch + region.top * pitch + left;
    waiting.for_each(
        rows, region.right - left,
        [&, bias = bias, scales = scales](Sums sums, long row, long column, long count) {
          const Part part(count * word_bytes);
          if (bias != nullptr) sums += Sums(part.read(bias + left + column));
          requantiser.write(corner + row * pitch + column, Integers(sums),
                            Reals(part.read(scales + left + column)), count);
        });
  }
};
