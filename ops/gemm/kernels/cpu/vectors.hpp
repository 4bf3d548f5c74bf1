// The widest vector that the compiler's target has.
#pragma once

#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

#define INLINED [[gnu::always_inline]] inline
#define INLINED_LAMBDA __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

#if defined(__AVX512BW__) && defined(__AVX512VL__)
#define HAS_AVX512
constexpr int lanes = 16;
#elif defined(__AVX2__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif

#if defined(HAS_AVX512) || defined(__aarch64__)
constexpr int registers = 32;
#else
constexpr int registers = 16;
#endif

constexpr long word_bytes = 4;
constexpr long vector_bytes = word_bytes * lanes;
constexpr long line_bytes = 64;

template <class T, int Count = vector_bytes / sizeof(T)>
using VectorOf [[gnu::vector_size(Count * sizeof(T))]] = T;

using Byte = unsigned char;
using Half = unsigned short;
using Words = VectorOf<unsigned>;
using Integers = VectorOf<int>;
using Reals = VectorOf<float>;

constexpr long lesser(long a, long b) { return a < b ? a : b; }
constexpr long greater(long a, long b) { return a > b ? a : b; }
constexpr long ceil_div(unsigned long size, unsigned long step) {
  return long((size + step - 1) / step);
}
constexpr long round_up(long size, long step) { return ceil_div(size, step) * step; }

// Subtracting zero changes no number, so only the broadcast is left.
template <class T>
INLINED VectorOf<T> broadcast(T value) {
  return value - VectorOf<T>{};
}

template <class T>
INLINED T load(const void* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
INLINED void store(void* to, T value) {
  __builtin_memcpy(to, &value, sizeof value);
}

// A NaN stays.
template <class T>
INLINED constexpr T clamped(T values, T low, T high) {
  values = values < low ? low : values;
  return high < values ? high : values;
}
