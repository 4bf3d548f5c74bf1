// The widest vector that the compiler's target has, and ways to load and store the start of one.
#pragma once

#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

#define INLINED [[gnu::always_inline]] inline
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
INLINED T clamped(T values, T low, T high) {
  values = values < low ? low : values;
  return high < values ? high : values;
}

// The first bytes of a vector: at least one, and whole words unless `splits_words`. The rest load
// as zeros, and their memory is not touched.
class Part {
 public:
#if defined(HAS_AVX512)
  static constexpr bool splits_words = true;
  explicit Part(long bytes) : mask_(~0UL >> (vector_bytes - bytes)) {}
  INLINED Words read(const void* from) const { return Words(_mm512_maskz_loadu_epi8(mask_, from)); }
  INLINED void write(void* to, Words words) const {
    _mm512_mask_storeu_epi8(to, mask_, __m512i(words));
  }

 private:
  __mmask64 mask_;
#elif defined(__AVX2__)
  static constexpr bool splits_words = false;
  explicit Part(long bytes) : bytes_(int(bytes)) {}
  INLINED Words read(const void* from) const {
    return Words(_mm256_maskload_epi32(static_cast<const int*>(from), mask()));
  }
  INLINED void write(void* to, Words words) const {
    if (bytes_ == vector_bytes) return store(to, words);  // A masked store is slow on AMD's cores.
    _mm256_maskstore_epi32(static_cast<int*>(to), mask(), __m256i(words));
  }

 private:
  INLINED __m256i mask() const { return __m256i(Integers{0, 4, 8, 12, 16, 20, 24, 28} < bytes_); }
  int bytes_;
#else
  static constexpr bool splits_words = false;
  explicit Part(long bytes) : bytes_(bytes) {}
  INLINED Words read(const void* from) const {
    if (bytes_ == vector_bytes) return load<Words>(from);
    const auto* start = static_cast<const Byte*>(from);
    const Words words{load<unsigned>(start), load<unsigned>(start + middle()),
                      load<unsigned>(start + bytes_ - word_bytes), 0};
    return words & Words(Integers{0, 4, 8, 12} < int(bytes_));
  }
  INLINED void write(void* to, Words words) const {
    if (bytes_ == vector_bytes) return store(to, words);
    auto* start = static_cast<Byte*>(to);  // A word that is not wanted lands under one that is.
    store<unsigned>(start + bytes_ - word_bytes, words[2]);
    store<unsigned>(start + middle(), words[1]);
    store<unsigned>(start, words[0]);
  }

 private:
  INLINED long middle() const { return bytes_ > word_bytes ? word_bytes : 0; }
  long bytes_;
#endif
};

// Loads `count` unsigned integers, each into a `To`. The rest are zeros.
template <class To, class From>
INLINED Words load_extended(const Byte* from, long count) {
  constexpr int most = vector_bytes / sizeof(To);
#ifdef HAS_AVX512
  const unsigned long mask = ~0UL >> (64 - count * sizeof(From));
  if constexpr (sizeof(To) == sizeof(From)) {
    return count == most ? load<Words>(from) : Part(count * sizeof(From)).read(from);
  } else if constexpr (sizeof(To) == 4 * sizeof(From)) {
    return Words(_mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8(mask, from)));
  } else {
    const __m256i narrow = _mm256_maskz_loadu_epi8(mask, from);
    return Words(sizeof(From) == 1 ? _mm512_cvtepu8_epi16(narrow) : _mm512_cvtepu16_epi32(narrow));
  }
#else
  using Narrow = VectorOf<From, most>;
  Narrow narrow;
  if (count == most) {
    narrow = load<Narrow>(from);
  } else if constexpr (sizeof(From) == word_bytes) {
    narrow = Part(count * word_bytes).read(from);
  } else {
    From padded[most] = {};
    __builtin_memcpy(padded, from, count * sizeof(From));
    narrow = load<Narrow>(padded);
  }
  if constexpr (sizeof(To) == 4 * sizeof(From)) {  // In one step, GCC takes a lane at a time.
    return __builtin_convertvector(__builtin_convertvector(narrow, VectorOf<Half, most>), Words);
  } else {
    return Words(__builtin_convertvector(narrow, VectorOf<To>));
  }
#endif
}
