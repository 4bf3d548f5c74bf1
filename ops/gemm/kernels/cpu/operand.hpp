// Reads A or B as vectors of the words that the target multiplies.
#pragma once

#include "../problem.h"
#include "arithmetic.hpp"

// Lines that run along K: the rows of A, or the columns of B. Distances are in bytes.
struct Operand {
  const Byte* start;
  long line, step;
  // Is 128 for bytes of the other signedness than the target wants, whose top bit is then flipped,
  // and for signed ones that are widened.
  Byte flip;

  bool has_contiguous_lines() const { return step == element_bytes; }
  bool is_ready() const { return !is_widened && (!is_integer || flip == 0); }

  INLINED Operand from(long first_line, long first_step) const {
    return {start + first_line * line + first_step * step, line, step, flip};
  }

  // Of one line, from `count` elements. Zeros follow them.
  INLINED Words along(const Byte* at, long count) const {
    const Words fields = load_extended<Field, Element>(at, count);
    if constexpr (is_integer && !is_widened) {
      const VectorOf<Byte> flips = broadcast(flip);
      return fields ^ load_extended<Byte, Byte>(reinterpret_cast<const Byte*>(&flips), count);
    }
    return widened(fields);
  }

  // One word of each of `count` lines that lie side by side, from `depth` elements of each.
  INLINED Words across(const Byte* at, long count, long depth) const {
    Words fields{};
    UNROLLED for (int field = 0; field < word_depth; ++field) {
      if (field > 0 && field >= depth) break;
      Words elements = load_extended<unsigned, Element>(at + field * step, count);
      if (is_integer && !is_widened) elements ^= flip;
      fields |= elements << (8 * field_bytes * field);
    }
    return widened(fields);
  }

 private:
  INLINED Words widened(Words fields) const {
    if constexpr (!is_widened) return fields;
    if constexpr (!is_integer) return fields << 16;
    const VectorOf<Half> sign = broadcast(Half{flip});
    return Words((VectorOf<Half>(fields) ^ sign) - sign);
  }
};

constexpr Byte flip_for(int type, bool wants_signed) {
  return is_integer && (type == type_i8) != (wants_signed && !is_widened) ? 128 : 0;
}

// The zero point of the words, given that of the elements.
constexpr Sum zero_after_flip(int zero, int type, bool wants_signed) {
  const int flip = is_widened ? 0 : flip_for(type, wants_signed);
  return Sum(wants_signed ? zero - flip : zero + flip);
}

INLINED Operand operand_a(const void* a, const Problem& p, long item) {
  return {static_cast<const Byte*>(a) + item * p.a.batch * element_bytes, p.a.row * element_bytes,
          p.a.column * element_bytes, flip_for(p.a_type, wants_signed_a)};
}

INLINED Operand operand_b(const void* b, const Problem& p, long item) {
  return {static_cast<const Byte*>(b) + item * p.b.batch * element_bytes,
          p.b.column * element_bytes, p.b.row * element_bytes, flip_for(p.b_type, true)};
}
