// One launch's arguments, and how its sums become C.
#pragma once

#include "merge.hpp"
#include "plan.hpp"

struct Job {
  void* c;
  bool adds_c;
  const void* a;
  const void* b;
  const Byte* weights;  // B packed, or else null.
  const Sum* bias;
  const float* scales;
  const int* offsets;
  const Problem& p;
  const Scalars& with;
  const Plan& plan;

  bool is_requantised() const { return is_integer && p.c_type != type_i32; }

  // Aims `out` at C, from a row on. Between blocks of K, C itself holds the sums so far.
  INLINED void aim(Output& out, long item, long top, bool is_first, bool is_last) const {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    using Limits = std::numeric_limits<int>;
    const bool has_bounds = is_integer ? with.least > Limits::min() || with.greatest < Limits::max()
                                       : with.low > -infinity || with.high < infinity;
    const bool adds = adds_c || !is_first;
    const bool is_scaled = !is_integer && with.alpha != 1;
    out.aim_at(static_cast<Sum*>(c) + item * p.c.batch + top * p.c.row, p.c.row, adds);
    out.is_far = plan.prefetches_c != 0;
    out.is_unchanged = !adds && !is_scaled && !has_bounds && bias == nullptr;
    if (out.is_unchanged) return;
    if constexpr (!is_integer) {
      out.is_scaled = is_scaled;
      out.alpha = Sum(with.alpha);
      if (is_first) out.beta = Sum(with.beta);
    }
    if (!is_last) return;
    out.bias = bias;
    out.is_clamped = has_bounds;
    out.low = is_integer ? Sum(with.least) : Sum(with.low);
    out.high = is_integer ? Sum(with.greatest) : Sum(with.high);
  }

  [[gnu::noinline]] void merge(const WaitingSums& waiting, const Region& region) const {
    const long rows = region.bottom - region.top;
    const long left = region.left;
    if (!is_requantised()) {
      Output out;
      aim(out, region.item, region.top, true, true);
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
    const auto write = [=, bias = bias, scales = scales](Sums sums, long row, long column,
                                                         long count) INLINED_LAMBDA {
      if (bias != nullptr) sums += load_first(bias + left + column, count);
      requantiser.write(corner + row * pitch + column, Integers(sums),
                        load_first(scales + left + column, count), count);
    };
    waiting.for_each(rows, region.right - left, write);
  }
};
