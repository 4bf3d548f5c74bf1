// Copies an operand into one of two layouts. In lines, each line's words follow one another. In a
// panel, a row of vectors holds one word of each line.
#pragma once

#include "operand.hpp"
#include "shuffles.hpp"

constexpr long vector_depth = lanes * word_depth;

// It pads the line with zeros to whole vectors.
inline void pack_line(Byte* to, const Operand& operand, const Byte* line, long depth) {
  const Operand from = operand;  // A copy, which the stores cannot change.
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

[[gnu::noinline]] inline void pack_lines(Byte* to, long pitch, Operand from, long lines,
                                         long depth) {
  if (from.has_contiguous_lines()) {
    for (long line = 0; line < lines; ++line) {
      pack_line(to + line * pitch, from, from.from(line, 0).start, depth);
    }
    return;
  }
  for (long step = 0; step < depth; step += vector_depth) {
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

// Four vectors of words from four rows of bytes, in a third of the instructions that `across`
// takes.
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
[[gnu::noinline]] inline void pack_panel(Byte* to, Operand from, long lines, long depth) {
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

// Adds up the integers in `count` vectors, lane by lane.
INLINED Sums sum_of_vectors(const Byte* from, long pitch, long count, bool are_of_a) {
  constexpr int chains = 4;
  Sums sums[chains] = {};
  for (; count >= chains; count -= chains) {
    UNROLLED for (Sums& sum : sums) {
      sum = add_fields(sum, load<Sums>(from), are_of_a);
      from += pitch;
    }
  }
  for (; count > 0; --count, from += pitch)
    sums[0] = add_fields(sums[0], load<Sums>(from), are_of_a);
  return sums[0] + sums[1] + sums[2] + sums[3];
}

INLINED Sum sum_of_line(const Byte* line, long bytes, bool is_of_a) {
  const long tail = bytes % vector_bytes;
  Sums sums[] = {sum_of_vectors(line, vector_bytes, bytes / vector_bytes, is_of_a)};
  if (tail > 0) sums[0] = add_fields(sums[0], Sums(Part(tail).read(line + bytes - tail)), is_of_a);
  return totals_of(sums)[0];
}
