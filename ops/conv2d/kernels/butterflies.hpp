// A Fourier transform of a few points that stay in registers. It is C++ and CUDA.
#pragma once

#ifdef __CUDACC__
#define INLINED __forceinline__
#else
#define INLINED [[gnu::always_inline]] inline
#endif

template <int Number>
struct Constant {
  constexpr operator int() const { return Number; }
};

// Unrolls a loop whose index must be a constant expression.
template <int Count, int First = 0, class Body>
INLINED void for_each_constant(const Body& body) {
  if constexpr (Count == 1) {
    body(Constant<First>());
  } else if constexpr (Count > 1) {
    for_each_constant<Count / 2, First>(body);
    for_each_constant<Count - Count / 2, First + Count / 2>(body);
  }
}

// Of `part / whole` of a turn, by its series.
constexpr double cosine(int part, int whole) {
  const double angle = 6.283185307179586477 * (part % whole) / whole;
  double term = 1;
  double sum = 1;
  for (int power = 2; power < 48; power += 2) {
    term *= -angle * angle / (power * (power - 1));
    sum += term;
  }
  return sum;
}

constexpr double sine(int part, int whole) { return cosine(4 * part + 3 * whole, 4 * whole); }

template <class T>
struct Complex {
  T re, im;
};

// Gives a + wb and a - wb, where w is exp(-2 pi i Part / Whole), or its conjugate for an inverse.
// With the greater part of w taken outside the product, that is six fused multiply-adds.
template <int Part, int Whole, bool IsInverse, class T>
INLINED void butterfly(const Complex<T>& a, const Complex<T>& b, Complex<T>& sum,
                       Complex<T>& difference) {
  constexpr double c = cosine(Part, Whole);
  constexpr double s = IsInverse ? sine(Part, Whole) : -sine(Part, Whole);
  constexpr bool is_flat = c * c >= s * s;
  constexpr float outside = is_flat ? c : s;
  constexpr float ratio = is_flat ? s / c : c / s;
  Complex<T> turned = is_flat ? b : Complex<T>{-b.im, b.re};
  if constexpr (4 * Part % Whole != 0) {
    turned = is_flat ? Complex<T>{b.re - ratio * b.im, b.im + ratio * b.re}
                     : Complex<T>{ratio * b.re - b.im, ratio * b.im + b.re};
  }
  sum = {a.re + outside * turned.re, a.im + outside * turned.im};
  difference = {a.re - outside * turned.re, a.im - outside * turned.im};
}

template <int Count, int Stride, bool IsInverse, class T>
INLINED void transform_into(Complex<T>* to, const Complex<T>* from) {
  if constexpr (Count == 1) {
    to[0] = from[0];
  } else {
    Complex<T> even[Count / 2];
    Complex<T> odd[Count / 2];
    transform_into<Count / 2, 2 * Stride, IsInverse>(even, from);
    transform_into<Count / 2, 2 * Stride, IsInverse>(odd, from + Stride);
    for_each_constant<Count / 2>(
        [&](auto k) { butterfly<k, Count, IsInverse>(even[k], odd[k], to[k], to[k + Count / 2]); });
  }
}

// Transforms every `Stride`th point in place, in natural order. An inverse is not scaled.
template <int Count, bool IsInverse, int Stride = 1, class T>
INLINED void transform(Complex<T>* points) {
  Complex<T> result[Count];
  transform_into<Count, Stride, IsInverse>(result, points);
  for_each_constant<Count>([&](auto k) { points[k * Stride] = result[k]; });
}
