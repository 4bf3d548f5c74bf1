// The steps of a tile's Fourier transform, in place.
//
// A tile is a polynomial in x and y, modulo y^height - 1 and x^width + 1. Taking x^(width / 2) as i
// makes the halves of each row the real and imaginary parts of a complex row, so that a real tile
// needs no untangling. The products that wrap around change sign, but overlap-save discards those.
//
// A pass splits a polynomial modulo z^n - c into `Radix` modulo z^(n / Radix) - r, one for each
// root r of c. All the points of one have the same twiddle factor, so lanes never have to mix.
#pragma once

#include "vectors.hpp"

constexpr int tile_width = TILE_WIDTH;
constexpr int tile_height = TILE_HEIGHT;
constexpr int tile_pitch = tile_width + line_floats;  // Spreads a column over the cache's sets.
constexpr int half_width = tile_width / 2;

// Angles count such parts of a turn.
constexpr unsigned turn = greater(2 * tile_width, tile_height);

struct Cosines {
  float of[turn + turn / 4];
};

constexpr Cosines cosines = [] {
  Cosines table{};
  for (unsigned angle = 0; angle < turn / 4; ++angle) {
    const auto value = float(cosine(int(angle), turn));
    table.of[angle] = table.of[turn - angle] = table.of[turn + angle] = value;
    table.of[turn / 2 - angle] = table.of[turn / 2 + angle] = -value;
  }
  return table;
}();

// The angle of the `index`th root, in the order that a pass leaves them.
constexpr unsigned root_angle(unsigned angle, unsigned radix, unsigned index) {
  return (angle + (radix - index) * turn) / radix % turn;
}

using Points = Complex<Vector>;

INLINED Points load_points(const float* from) { return {load(from), load(from + half_width)}; }

INLINED void store_points(float* to, const Points& points) {
  store(to, points.re);
  store(to + half_width, points.im);
}

template <bool IsConjugate, class T>
INLINED Points times(const Points& a, const Complex<T>& b) {
  if constexpr (IsConjugate) return {a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
  return {a.re * b.re - a.im * b.im, a.im * b.re + a.re * b.im};
}

// What a pass multiplies its points by: the powers of a root of the modulus's constant.
struct Twiddles {
  unsigned step;

  template <bool IsInverse>
  INLINED Points apply(const Points& points, unsigned power) const {
    if (power == 0) return points;
    const float* entry = cosines.of + power * step;  // Less than a turn.
    return times<!IsInverse>(points, Complex<float>{entry[0], entry[turn / 4]});
  }
};

// The first pass has no twiddle factors, and scales instead. The way back takes two factors, since
// their product may be no float.
struct Scales {
  float forward, back[2];

  template <bool IsInverse>
  INLINED Points apply(const Points& points, unsigned /*power*/) const {
    if constexpr (IsInverse) return {points.re * back[0] * back[1], points.im * back[0] * back[1]};
    return {points.re * forward, points.im * forward};
  }
};

template <int Radix, int Stride, bool IsInverse, class Factors>
INLINED void gather(Points* points, const float* from, const Factors& factors) {
#pragma GCC unroll 16
  for (int k = 0; k < Radix; ++k) {
    points[k] = load_points(from + k * Stride);
    if constexpr (!IsInverse) points[k] = factors.template apply<false>(points[k], k);
  }
}

template <int Radix, int Stride, bool IsInverse, class Factors>
INLINED void scatter(float* to, Points* points, const Factors& factors) {
#pragma GCC unroll 16
  for (int k = 0; k < Radix; ++k) {
    if constexpr (IsInverse) points[k] = factors.template apply<true>(points[k], k);
    store_points(to + k * Stride, points[k]);
  }
}

// Splits, or joins, the `Radix` blocks of `Rows` by `Columns` that start `Stride` floats apart.
template <int Radix, int Stride, int Rows, int Columns, bool IsInverse, class Factors>
[[gnu::noinline]] void pass(float* first, Factors factors) {
#pragma GCC unroll 1
  for (int index = 0; index < Rows * Columns; index += lanes) {
    float* at = first + unsigned(index) / Columns * tile_pitch + unsigned(index) % Columns;
    Points points[Radix];
    gather<Radix, Stride, IsInverse>(points, at, factors);
    transform<Radix, IsInverse>(points);
    scatter<Radix, Stride, IsInverse>(at, points, factors);
  }
}

// The last pass down a square, its product with a spectrum's, and the first pass back.
[[gnu::noinline]] inline void multiply_square(float* square, Twiddles twiddles, const float* by) {
  Points points[lanes];
  gather<lanes, tile_pitch, false>(points, square, twiddles);
  transform<lanes, false>(points);
#pragma GCC unroll 16
  for (int k = 0; k < lanes; ++k) {
    points[k] =
        times<false>(points[k], Points{load(by + 2 * k * lanes), load(by + (2 * k + 1) * lanes)});
  }
  transform<lanes, true>(points);
  scatter<lanes, tile_pitch, true>(square, points, twiddles);
}
