// How the target multiplies the recipe's type. Operands are words of 32 bits, each of which holds
// `word_depth` neighbours along K, and one step adds their products to a sum of 32 bits.
#pragma once

#include <type_traits>

#include "partial.hpp"

#if defined(TYPE_int8)
using Element = Byte;
#if defined(__aarch64__) || (defined(HAS_AVX512) && defined(__AVX512VNNI__))
using Field = Byte;
#else
using Field = Half;
#endif
#elif defined(TYPE_bf16)
using Element = Half;
#if defined(HAS_AVX512) && defined(__AVX512BF16__)
using Field = Half;
#else
using Field = unsigned;
#endif
#else
using Element = unsigned;
using Field = unsigned;
#endif

constexpr long element_bytes = sizeof(Element);
constexpr long field_bytes = sizeof(Field);
constexpr long word_depth = word_bytes / field_bytes;
constexpr bool is_integer = element_bytes == 1;
constexpr bool is_widened = field_bytes > element_bytes;

using Sum = std::conditional_t<is_integer, unsigned, float>;  // Integers wrap.
using Sums = VectorOf<Sum>;

// Two bf16 may look like a signalling NaN, so they are not moved as a float.
using Word = std::conditional_t<word_depth == 1, Sum, unsigned>;

// Instructions for bytes take a signed B, and an A that is signed only on Arm. There they are
// optional, and the kernels are compiled both with and without them.
#if defined(TYPE_int8) && defined(__aarch64__)
#include <sys/auxv.h>
#ifndef __ARM_FEATURE_DOTPROD
#define ALLOW_DOT_PRODUCT ".arch armv8.2-a+dotprod\n"
#else
#define ALLOW_DOT_PRODUCT
#endif
constexpr bool wants_signed_a = true;
constexpr bool may_be_emulated = true;
const bool is_emulated = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) == 0;
#else
constexpr bool wants_signed_a = false;
constexpr bool may_be_emulated = false;
constexpr bool is_emulated = false;
#endif

// The assembly stands for intrinsics with which GCC copies each sum to another register and back.
// Where `a` is not reused it is left to the compiler, which can take it straight from memory.
template <bool IsEmulated = may_be_emulated, bool IsAReused = true>
INLINED Sums multiply_add(Sums sums, Sums a, Sums b) {
#if defined(TYPE_int8) && defined(__aarch64__)
  if constexpr (IsEmulated) {
    const int16x8_t low = vmull_s8(vget_low_s8(int8x16_t(a)), vget_low_s8(int8x16_t(b)));
    const int16x8_t high = vmull_high_s8(int8x16_t(a), int8x16_t(b));
    return sums + Sums(vpaddq_s32(vpaddlq_s16(low), vpaddlq_s16(high)));
  }
  asm(ALLOW_DOT_PRODUCT "sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
#elif defined(TYPE_int8) && defined(HAS_AVX512) && defined(__AVX512VNNI__)
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
#elif defined(TYPE_int8) && defined(HAS_AVX512)
  sums += Sums(_mm512_madd_epi16(__m512i(a), __m512i(b)));
#elif defined(TYPE_int8) && defined(__AVX2__)
  sums += Sums(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#elif defined(TYPE_int8)
  sums += Sums(_mm_madd_epi16(__m128i(a), __m128i(b)));
#elif defined(TYPE_bf16) && defined(HAS_AVX512) && defined(__AVX512BF16__)
  asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
#elif defined(__FMA__)
  if (!IsAReused) return sums + a * b;
  asm("vfmadd231ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
#else
  sums += a * b;
#endif
  return sums;
}

// Keeps the compiler from loading a value again for each of its uses.
INLINED Sums in_register(Sums values) {
#ifndef __aarch64__
  asm("" : "+v"(values));
#endif
  return values;
}
