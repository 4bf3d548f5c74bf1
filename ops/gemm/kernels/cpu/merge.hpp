// Writes out sums that had to wait in memory: those to be requantised, and those of slices of K.
#pragma once

#include <limits>

#include "../problem.h"
#include "output.hpp"

// Rounds the exact product of a sum and a scale. Adding one and a half times a power of two leaves
// no room for a fraction, so it rounds to even, and a fused multiply-add has not rounded before.
class Requantiser {
 public:
  Requantiser(int type, const Scalars& with) : zero_(with.c_zero) {
    const int lowest = type == type_i8 ? -128 : 0;
    low_ = broadcast(float(long{clamped(with.least, lowest, lowest + 255)} - zero_));
    high_ = broadcast(float(long{clamped(with.greatest, lowest, lowest + 255)} - zero_));
  }

  INLINED void write(Byte* to, Integers sums, Reals scales, long count) const {
    const Reals whole = __builtin_expect(fit_floats(sums), 1) ? rounded(sums, scales)
                                                              : rounded_slowly(sums, scales);
    const Integers values = __builtin_convertvector(clamped(whole, low_, high_), Integers) + zero_;
#ifdef HAS_AVX512
    _mm_mask_storeu_epi8(to, 0xFFFF >> (lanes - count), _mm512_cvtepi32_epi8(__m512i(values)));
#else
    const auto halves = __builtin_convertvector(values, VectorOf<Half, lanes>);
    const auto bytes = __builtin_convertvector(halves, VectorOf<Byte, lanes>);
    count == lanes ? store(to, bytes) : void(__builtin_memcpy(to, &bytes, count));
#endif
  }

 private:
  INLINED static bool fit_floats(Integers sums) {
    const Words excess = (Words(sums) + (1 << 24)) >> 25;
#if defined(HAS_AVX512)
    return _mm512_test_epi32_mask(__m512i(excess), __m512i(excess)) == 0;
#elif defined(__AVX2__)
    return _mm256_testz_si256(__m256i(excess), __m256i(excess)) != 0;
#else
    const auto pairs = VectorOf<long>(excess);
    return (pairs[0] | pairs[1]) == 0;
#endif
  }

  // A product too large to be rounded in this way saturates anyway.
  INLINED static Reals rounded(Integers sums, Reals scales) {
    [[maybe_unused]] const Reals shift = broadcast(0x1.8p23F);
    [[maybe_unused]] const Reals reals = __builtin_convertvector(sums, Reals);
#if defined(HAS_AVX512)
    return _mm512_fmadd_ps(reals, scales, shift) - shift;
#elif defined(__AVX2__) && defined(__FMA__)
    return _mm256_fmadd_ps(reals, scales, shift) - shift;
#elif defined(__aarch64__)
    return vfmaq_f32(shift, reals, scales) - shift;
#else
    using Doubles = VectorOf<double, lanes>;
    const Doubles exact =
        __builtin_convertvector(sums, Doubles) * __builtin_convertvector(scales, Doubles);
    return __builtin_convertvector(exact + 0x1.8p52 - 0x1.8p52, Reals);
#endif
  }

  [[gnu::noinline, gnu::cold]] static Reals rounded_slowly(Integers sums, Reals scales) {
    Reals whole{};
    for (int lane = 0; lane < lanes; ++lane) {
#if defined(__FMA__) || defined(__aarch64__)
      whole[lane] = float(__builtin_fma(sums[lane], scales[lane], 0x1.8p52) - 0x1.8p52);
#else
      static_assert(std::numeric_limits<long double>::digits == 64);  // The product has 55.
      whole[lane] =
          float(sums[lane] * static_cast<long double>(scales[lane]) + 0x1.8p63L - 0x1.8p63L);
#endif
    }
    return whole;
  }

  int zero_;
  Reals low_, high_;
};

template <class T>
INLINED VectorOf<T> load_first(const T* from, long count) {
  return VectorOf<T>(load_extended<unsigned, unsigned>(reinterpret_cast<const Byte*>(from), count));
}

struct WaitingSums {
  const Sum* start;
  long pitch;
  long slices = 1, slice_pitch = 0;

  // Calls `take(sums, row, column, count)` for each vector.
  INLINED void for_each(long rows, long columns, const auto& take) const {
    const Sum* line = start;
    const long step = pitch;  // Copies, which stores cannot change.
    const long end = slices * slice_pitch;
    for (long row = 0; row < rows; ++row, line += step) {
      const auto take_at = [&](long column, long count) INLINED_LAMBDA {
        Sums sums = load_first(line + column, count);
        if (end != 0) [[unlikely]] {
          for (long at = slice_pitch; at < end; at += slice_pitch) {
            sums += load_first(line + column + at, count);
          }
        }
        take(sums, row, column, count);
      };
      long column = 0;
      for (; column + lanes <= columns; column += lanes) take_at(column, lanes);
      if (column < columns) take_at(column, columns - column);
    }
  }
};
