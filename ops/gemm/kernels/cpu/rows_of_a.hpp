// Finds some rows of A, for one block of K: in place, through the offsets, or in a copy.
#pragma once

#include "integer_sums.hpp"
#include "job.hpp"
#include "pack.hpp"
#include "tile.hpp"

class RowsOfA {
 public:
  INLINED RowsOfA(const Job& job, Byte* room, long item)
      : job_(job), room_(room), a_(operand_a(job.a, job.p, item)) {
    const bool has_whole_steps = Part::splits_words || job.p.k % word_depth == 0;
    const bool suits_tiles =
        a_.has_contiguous_lines() ? has_whole_steps : word_depth == 1 && job.plan.dot_columns == 0;
    is_packed_ = job.plan.packs_a != 0 || !a_.is_ready() || !suits_tiles;
    if (job.offsets != nullptr) {
      __builtin_memset(zeros(), is_integer ? job.with.a_zero : 0,
                       job.plan.block_depth * element_bytes);
    }
  }

  INLINED Operand from(long row, long step) const { return a_.from(row, step); }
  long step() const { return is_packed_ || word_depth > 1 ? word_bytes : a_.step; }
  // Of a tap, as tiles are to read it.
  long bytes(const Block& block) const {
    return is_packed_ ? block.words() * word_bytes : block.depth * element_bytes;
  }

  INLINED void find(RowStarts& starts, const Block& block, long top, long rows) const {
    if (job_.offsets != nullptr) {
      list_taps(block, top, rows);
      starts.table = table();
      starts.rows = rows;
      starts.taps = block.taps;
      return;
    }
    const Operand from = a_.from(top, block.start);
    if (is_packed_) pack_lines(copies(), block.line_pitch(), from, rows, block.depth);
    starts.first = is_packed_ ? copies() : from.start;
    starts.pitch = is_packed_ ? block.line_pitch() : from.line;
    starts.table = nullptr;
  }

  // B's zero point times the sum of each row, less its own zero point.
  [[gnu::noinline]] const Sum* terms(const RowStarts& a, const Block& block, long rows, Sum a_zero,
                                     Sum b_zero) const {
    auto* terms = reinterpret_cast<Sum*>(room_ + job_.plan.terms_at());
    for (long row = 0; row < rows; ++row) {
      Sum sum = 0;
      for (long tap = 0; tap < block.taps; ++tap) {
        sum += sum_of_line(a.table != nullptr ? a.table[tap * rows + row] : a.first + row * a.pitch,
                           bytes(block), true);
      }
      terms[row] = b_zero * (sum - a_zero * Sum(block.taps * block.depth));
    }
    return terms;
  }

 private:
  const Byte** table() const { return reinterpret_cast<const Byte**>(room_); }
  Byte* zeros() const { return room_ + job_.plan.zeros_at(); }
  Byte* copies() const { return room_ + job_.plan.a_at(); }

  [[gnu::noinline]] void list_taps(const Block& block, long top, long rows) const {
    const Operand from = a_.from(0, block.start);
    const long taps = job_.p.taps;
    const Byte* const padding = zeros();
    const Byte** entry = table();
    for (long tap = 0; tap < block.taps; ++tap) {
      const int* offsets = job_.offsets + top * taps + block.first_tap + tap;
      for (long row = 0; row < rows; ++row, ++entry) {
        const long source = offsets[row * taps];
        *entry = source < 0 ? padding : from.start + source * from.line;
        if (!is_packed_) continue;
        Byte* copy = copies() + row * block.line_pitch() + tap * block.tap_bytes();
        pack_line(copy, from, std::exchange(*entry, copy), block.depth);
      }
    }
  }

  const Job& job_;
  Byte* room_;
  Operand a_;
  bool is_packed_;
};
