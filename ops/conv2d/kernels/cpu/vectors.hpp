// The widest vector that the compiler's target has, and the few operations that need intrinsics.
#pragma once

#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

#include "../butterflies.hpp"

#if defined(__AVX512F__)
constexpr int lanes = 16;
#elif defined(__AVX2__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int registers = 32;
#else
constexpr int registers = 16;
#endif

constexpr int line_bytes = 64;
constexpr int line_floats = line_bytes / sizeof(float);

using Byte = unsigned char;
using Vector = float __attribute__((vector_size(4 * lanes)));
using Integers = int __attribute__((vector_size(4 * lanes)));
using UnalignedVector [[gnu::aligned(4)]] = Vector;

template <class T>
constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
constexpr T greater(T a, T b) {
  return a > b ? a : b;
}

constexpr int ceil_div(int size, int step) { return (size + step - 1) / step; }
constexpr int round_up(int size, int step) { return ceil_div(size, step) * step; }

inline int floats_before_line(const float* at) {
  return int(-reinterpret_cast<unsigned long>(at) % line_bytes / sizeof(float));
}

// Subtracting zero changes no number, so only the broadcast is left.
INLINED Vector broadcast(float value) { return value - Vector{}; }

INLINED Vector load(const float* from) { return *reinterpret_cast<const UnalignedVector*>(from); }
INLINED void store(float* to, Vector values) { *reinterpret_cast<UnalignedVector*>(to) = values; }

INLINED Vector load(const Byte* from) {
#if defined(__AVX512F__)
  return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i_u*)from)));
#elif defined(__AVX2__)
  return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
#else
  unsigned bytes = 0;
  __builtin_memcpy(&bytes, from, lanes);
#ifdef __aarch64__
  return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(bytes)))));
#else
  const __m128i words = _mm_unpacklo_epi8(_mm_cvtsi32_si128(int(bytes)), __m128i{});
  return _mm_cvtepi32_ps(_mm_unpacklo_epi16(words, __m128i{}));
#endif
#endif
}

// Rounds to the nearest even and saturates. NaN becomes 0: on x86 it passes the minimum, converts
// to the least integer, and saturates from there.
INLINED void store(Byte* to, Vector values) {
#if defined(__AVX512F__)
  const __m512i whole = _mm512_cvtps_epi32(_mm512_min_ps(broadcast(255), values));
  const __m128i bytes = _mm512_cvtepi32_epi8(_mm512_max_epi32(whole, __m512i{}));
#elif defined(__AVX2__)
  const __m256i whole = _mm256_cvtps_epi32(_mm256_min_ps(broadcast(255), values));
  const __m128i words =
      _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
  const __m128i bytes = _mm_packus_epi16(words, words);
#elif defined(__aarch64__)
  const uint16x4_t words = vqmovn_u32(vcvtnq_u32_f32(values));
  const uint8x8_t bytes = vqmovn_u16(vcombine_u16(words, words));
#else
  const __m128i whole = _mm_cvtps_epi32(_mm_min_ps(broadcast(255), values));
  const __m128i words = _mm_packs_epi32(whole, whole);
  const __m128i bytes = _mm_packus_epi16(words, words);
#endif
  __builtin_memcpy(to, &bytes, lanes);
}

// Stores to an aligned address without reading its line first, and without keeping it in a cache.
INLINED void stream(float* to, Vector values) {
#if defined(__AVX512F__)
  _mm512_stream_ps(to, values);
#elif defined(__AVX2__)
  _mm256_stream_ps(to, values);
#elif defined(__aarch64__)
  store(to, values);  // Arm's cores see for themselves when whole lines are written.
#else
  _mm_stream_ps(to, values);
#endif
}

// Orders what was streamed before any later store.
INLINED void finish_streaming() {
#ifndef __aarch64__
  _mm_sfence();
#endif
}

// A bit for each lane that is at least `least`.
INLINED unsigned lanes_at_least(Integers values, int least) {
#if defined(__AVX512F__)
  return _mm512_cmpge_epi32_mask((__m512i)values, _mm512_set1_epi32(least));
#elif defined(__AVX2__)
  return _mm256_movemask_ps((Vector)(values >= least));
#elif defined(__aarch64__)
  return vaddvq_s32((values >= least) & Integers{1, 2, 4, 8});
#else
  return _mm_movemask_ps((Vector)(values >= least));
#endif
}

// Keeps the compiler from loading a value again for each of its uses.
INLINED Vector in_register(Vector values) {
#ifndef __aarch64__
  asm("" : "+v"(values));
#endif
  return values;
}
