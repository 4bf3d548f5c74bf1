// Loads and stores of less than a whole vector.
#pragma once

#include "vectors.hpp"

// The first bytes of a vector: at least one, and whole words unless `splits_words`. The rest load
// as zeros, and their memory is not touched. `with_writer(use)` calls `use(write)` with the
// quickest function that stores such a part.
class Part {
 public:
#if defined(HAS_AVX512)
  static constexpr bool splits_words = true;
  explicit Part(long bytes) : mask_(~0UL >> (vector_bytes - bytes)), bytes_(bytes) {}
  INLINED Words read(const void* from) const { return Words(_mm512_maskz_loadu_epi8(mask_, from)); }
  // Even the masked lanes of a store are slow if they reach into another line.
  INLINED void with_writer(const auto& use) const {
    if (bytes_ > 32) [[likely]] {
      use([&](void* to, Words words)
              INLINED_LAMBDA { _mm512_mask_storeu_epi8(to, mask_, __m512i(words)); });
    } else if (bytes_ > 16) {
      use([&](void* to, Words words) INLINED_LAMBDA {
        _mm256_mask_storeu_epi8(to, mask_, _mm512_castsi512_si256(__m512i(words)));
      });
    } else {
      use([&](void* to, Words words) INLINED_LAMBDA {
        _mm_mask_storeu_epi8(to, mask_, _mm512_castsi512_si128(__m512i(words)));
      });
    }
  }

 private:
  __mmask64 mask_;
  long bytes_;
#elif defined(__AVX2__)
  static constexpr bool splits_words = false;
  explicit Part(long bytes) : bytes_(int(bytes)) {}
  INLINED Words read(const void* from) const {
    return Words(_mm256_maskload_epi32(static_cast<const int*>(from), mask()));
  }
  INLINED void with_writer(const auto& use) const {  // A masked store is slow on AMD's cores.
    if (bytes_ == vector_bytes) {
      return use([](void* to, Words words) INLINED_LAMBDA { store(to, words); });
    }
    use([&](void* to, Words words) INLINED_LAMBDA {
      _mm256_maskstore_epi32(static_cast<int*>(to), mask(), __m256i(words));
    });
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
  INLINED void with_writer(const auto& use) const {
    if (bytes_ == vector_bytes) {
      return use([](void* to, Words words) INLINED_LAMBDA { store(to, words); });
    }
    use([&](void* to, Words words) INLINED_LAMBDA {
      auto* start = static_cast<Byte*>(to);  // A word that is not wanted lands under one that is.
      store<unsigned>(start + bytes_ - word_bytes, words[2]);
      store<unsigned>(start + middle(), words[1]);
      store<unsigned>(start, words[0]);
    });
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
  if constexpr (sizeof(To) == sizeof(From)) {
    return Words(narrow);
#ifdef __AVX2__  // GCC would extend each half apart.
  } else if constexpr (sizeof(To) == 4 * sizeof(From)) {
    return Words(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(long(narrow))));
  } else {
    const auto half = __m128i(narrow);
    return Words(sizeof(From) == 1 ? _mm256_cvtepu8_epi16(half) : _mm256_cvtepu16_epi32(half));
#else
  } else if constexpr (sizeof(To) == 4 * sizeof(From)) {  // At once, GCC goes lane by lane.
    return __builtin_convertvector(__builtin_convertvector(narrow, VectorOf<Half, most>), Words);
  } else {
    return Words(__builtin_convertvector(narrow, VectorOf<To>));
#endif
  }
#endif
}
