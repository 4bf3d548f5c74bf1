// Copies an operand into one of two layouts. In lines, each line's words follow one another. In a
// panel, a row of vectors holds one word of each line.
#pragma once

#include "operand.hpp"
#include "shuffles.hpp"

constexpr long vector_depth = lanes * word_depth;

// It pads the line with zeros to whole vectors.
INLINED void pack_line(Byte* to, const Operand& from, const Byte* line, long depth) {
  for (; depth >= vector_depth; depth -= vector_depth, to += vector_bytes) {
    store(to, from.along(line, vector_depth));
    line += vector_depth * element_bytes;
  }
  if (depth > 0) store(to, from.along(line, depth));
}

// Up to a vector's worth of lines that lie side by side, and of their words.
INLINED void transpose_to_lines(Byte* to, long pitch, Operand from, long lines, long depth) {
  Words square[lanes];
  UNROLLED for (int word = 0; word < lanes; ++word) {
    const long left = depth - word * word_depth;
    square[word] = left > 0 ? from.across(from.start, lines, left) : Words{};
    from.start += word_depth * from.step;
  }
  for_each_column(square, lines, [&](int line, Words words) { store(to + line * pitch, words); });
}

#ifdef HAS_AVX512
// For lines of f32 in rows so short that `Pitch` vectors hold a vector of each. It leaves the last
// row, which may end sooner, and gives how many it took.
template <int Pitch>
INLINED long deal_to_lines(Byte* to, long pitch, const Operand& from, long lines, long depth) {
  if (from.step != Pitch * word_bytes) {
    if constexpr (Pitch > 2) return deal_to_lines<Pitch - 1>(to, pitch, from, lines, depth);
    return 0;
  }
  const long taken = (depth - (lines < Pitch ? 1 : 0)) / lanes * lanes;
  for (int line = 0; line < lines; ++line, to += pitch) {
    const Integers places =
        Integers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * Pitch + line;
    for (long step = 0; step < taken; step += lanes) {
      Words words{};
      UNROLLED for (int x = 0; x < Pitch; ++x) {
        const auto part = load<__m512i>(from.start + (step * Pitch + x * lanes) * word_bytes);
        words = places >> 4 == x ? Words(_mm512_permutexvar_epi32(__m512i(places), part)) : words;
      }
      store(to + step * word_bytes, words);
    }
  }
  return taken;
}
#endif

[[gnu::noinline]] inline void pack_lines(Byte* to, long pitch, const Operand& source, long lines,
                                         long depth) {
  const Operand from = source.from(0, 0);  // A copy, which stores cannot change.
  if (from.has_contiguous_lines()) {
    for (long line = 0; line < lines; ++line) {
      pack_line(to + line * pitch, from, from.from(line, 0).start, depth);
    }
    return;
  }
  long step = 0;
#ifdef HAS_AVX512
  if constexpr (element_bytes == word_bytes) step = deal_to_lines<6>(to, pitch, from, lines, depth);
#endif
  for (; step < depth; step += vector_depth) {
    for (long line = 0; line < lines; line += lanes) {
      Byte* corner = to + line * pitch + step * field_bytes;
      const long count = lesser(lanes, lines - line);
      if (depth - step >= vector_depth) {
        transpose_to_lines(corner, pitch, from.from(line, step), count, vector_depth);
      } else {
        transpose_to_lines(corner, pitch, from.from(line, step), count, depth - step);
      }
    }
  }
}

// Up to a vector's worth of contiguous lines, and of their words.
INLINED void transpose_to_panel(Byte* to, long pitch, Operand from, long lines, long depth) {
  Words square[lanes];
  UNROLLED for (int line = 0; line < lanes; ++line) {
    square[line] = line < lines ? from.along(from.start, depth) : Words{};
    from.start += from.line;
  }
  for_each_column(square, ceil_div(depth, word_depth),
                  [&](int word, Words words) { store(to + word * pitch, words); });
}

// Four vectors from four rows of bytes, in a third of the instructions that `across` takes.
INLINED bool interleave_bytes([[maybe_unused]] Byte* to, [[maybe_unused]] const Operand& from,
                              [[maybe_unused]] const Byte* at, [[maybe_unused]] long lines) {
#ifdef HAS_AVX512
  if (word_depth < 4 || lines != vector_bytes) return false;
  __m512i rows[4];
  UNROLLED for (int y = 0; y < 4; ++y) {
    const auto words = Words(load<VectorOf<Byte>>(at + y * from.step) ^ from.flip);
    rows[y] = __m512i(__builtin_shufflevector(words, words, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14,
                                              3, 7, 11, 15));
  }
  const __m512i upper[] = {_mm512_unpacklo_epi8(rows[0], rows[1]),
                           _mm512_unpackhi_epi8(rows[0], rows[1])};
  const __m512i lower[] = {_mm512_unpacklo_epi8(rows[2], rows[3]),
                           _mm512_unpackhi_epi8(rows[2], rows[3])};
  UNROLLED for (int x = 0; x < 2; ++x) {
    store(to + 2 * x * vector_bytes, _mm512_unpacklo_epi16(upper[x], lower[x]));
    store(to + (2 * x + 1) * vector_bytes, _mm512_unpackhi_epi16(upper[x], lower[x]));
  }
  return true;
#else
  return false;
#endif
}

// One row of a panel, from lines that lie side by side.
INLINED void interleave(Byte* to, const Operand& from, const Byte* at, long lines, long depth) {
  if (depth == word_depth && interleave_bytes(to, from, at, lines)) return;
  for (; lines >= lanes; lines -= lanes, to += vector_bytes, at += lanes * element_bytes) {
    store(to, from.across(at, lanes, depth));
  }
  if (lines > 0) store(to, from.across(at, lines, depth));
}

// The panel is as wide as its lines, rounded up to whole vectors.
[[gnu::noinline]] inline void pack_panel(Byte* to, const Operand& source, long lines, long depth) {
  const Operand from = source.from(0, 0);
  const long pitch = round_up(lines, lanes) * word_bytes;
  if (from.line == element_bytes) {
    const Byte* at = from.start;
    for (; depth >= word_depth; depth -= word_depth, to += pitch, at += word_depth * from.step) {
      interleave(to, from, at, lines, word_depth);
    }
    if (depth > 0) interleave(to, from, at, lines, depth);
    return;
  }
  for (long line = 0; line < lines; line += lanes) {
    for (long step = 0; step < depth; step += vector_depth) {
      Byte* corner = to + step / word_depth * pitch + line * word_bytes;
      if (lines - line >= lanes && depth - step >= vector_depth) {
        transpose_to_panel(corner, pitch, from.from(line, step), lanes, vector_depth);
      } else {
        transpose_to_panel(corner, pitch, from.from(line, step), lines - line,
                           lesser(depth - step, vector_depth));
      }
    }
  }
}
