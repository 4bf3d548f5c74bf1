// Some columns of one block of B, as tiles read them: panels, and then lines for dot products.
#pragma once

#include "integer_sums.hpp"
#include "pack.hpp"
#include "plan.hpp"
#include "tile.hpp"

class PackedB {
 public:
  // It starts at column `left`. For integers, the sums of `columns` columns come first.
  INLINED PackedB(Byte* start, const Block& block, long left, long columns, long first_dot)
      : block_(block),
        sums_(reinterpret_cast<Sum*>(start) - left),
        words_(start + sums_bytes(columns)),
        left_(left),
        first_dot_(greater(left, first_dot)) {}

  static long bytes(const Block& block, long columns, long dots) {
    return sums_bytes(columns) + round_up(columns - dots, lanes) * column_bytes(block) +
           dots * block.line_pitch();
  }

  const Sum* column_sums() const { return sums_; }

  // The columns from here on take the place of those before.
  void restart_at(long column) {
    left_ = column;
    first_dot_ = greater(column, first_dot_);
  }

  Byte* address_of(long column) const {
    return words_ + (lesser(column, first_dot_) - left_) * column_bytes(block_) +
           greater(0, column - first_dot_) * block_.line_pitch();
  }

  // For tiles that are `vectors` wide.
  INLINED void find(Panels& panels, long column, long vectors) const {
    panels.set(address_of(column), lesser(vectors, panel_vectors) * vector_bytes,
               column < first_dot_ ? column_bytes(block_) : block_.line_pitch());
  }

  INLINED void pack(const Operand& b, long k, long left, long right, bool wants_sums) const {
    const long wide_end = lesser(right, first_dot_);
    for (long column = left; column < wide_end; column += panel_width) {
      const long lines = lesser(panel_width, wide_end - column);
      const long pitch = round_up(lines, lanes) * word_bytes;
      Byte* panel = address_of(column);
      for (long tap = 0; tap < block_.taps; ++tap) {
        pack_panel(panel + tap * block_.words() * pitch, b.from(column, step_of(tap, k)), lines,
                   block_.depth);
      }
      for (long x = 0; wants_sums && x < lines; x += lanes) {
        store(sums_ + column + x,
              sum_of_vectors(panel + x * word_bytes, pitch, block_.taps * block_.words(), false));
      }
    }
    const long first = greater(left, first_dot_);
    for (long tap = 0; first < right && tap < block_.taps; ++tap) {
      pack_lines(address_of(first) + tap * block_.tap_bytes(), block_.line_pitch(),
                 b.from(first, step_of(tap, k)), right - first, block_.depth);
    }
    for (long column = first; wants_sums && column < right; ++column) {
      sums_[column] = sum_of_line(address_of(column), block_.taps * block_.tap_bytes(), false);
    }
  }

 private:
  static long sums_bytes(long columns) {
    return is_integer ? round_up(columns, lanes) * word_bytes : 0;
  }
  static long column_bytes(const Block& block) { return block.taps * block.words() * word_bytes; }

  long step_of(long tap, long k) const { return (block_.first_tap + tap) * k + block_.start; }

  const Block& block_;
  Sum* sums_;
  Byte* words_;
  long left_, first_dot_;
};

// B as the `once` stage leaves it: for each matrix and block, all the columns.
INLINED PackedB packed_weights(const Byte* weights, const Problem& p, const Plan& plan, long item,
                               long index, const Block& block) {
  const long bytes =
      PackedB::bytes({0, plan.block_taps, 0, plan.block_depth}, p.n, plan.dot_columns);
  const long place = (p.b.batch == 0 ? 0 : item) * plan.blocks + index;
  return {const_cast<Byte*>(weights) + place * bytes, block, 0, p.n, p.n - plan.dot_columns};
}
