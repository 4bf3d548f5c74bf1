// The loop nest: blocks of columns, of K and of rows, then strips of columns, then tiles.
//
// A block of B stays in the second-level cache while the rows pass by. The first rows bring it in
// strip by strip, packing each and prefetching the next.
#pragma once

#include "packed_b.hpp"
#include "rows_of_a.hpp"
#include "tiling.hpp"
#include "turned.hpp"

class Nest {
 public:
  // With `slice`, the sums go there as they are, in rows of `n`. Otherwise they become C.
  INLINED Nest(const Job& job, Byte* room, const Region& region, Sum* slice)
      : job_(job),
        plan_(job.plan),
        room_(room),
        region_(region),
        slice_(slice),
        a_(job, room, region.item),
        b_(operand_b(job.b, job.p, region.item)),
        first_dot_(job.p.n - plan_.dot_columns),
        a_zero_(zero_after_flip(job.with.a_zero, job.p.a_type, wants_signed_a)),
        b_zero_(zero_after_flip(job.with.b_zero, job.p.b_type, true)),
        b_is_panels_(reads_panels_in_place && job.weights == nullptr && b_.line == word_bytes),
        tile_width_(tile_width(flatness())) {
    tiles_.a_step = a_.step();
    tiles_.copy = nullptr;
  }

  INLINED void run() {
    for (left_ = region_.left; left_ < region_.right; left_ = right_) {
      right_ = lesser(left_ + plan_.block_panels * panel_width, region_.right);
      for (index_ = region_.first_block; index_ < region_.last_block; ++index_) {
        const Block block = block_at(index_, job_.p, plan_);
        for (long top = region_.top; top < region_.bottom; top += plan_.block_rows) {
          multiply_block(block, top, lesser(plan_.block_rows, region_.bottom - top));
        }
      }
    }
  }

 private:
  INLINED int flatness() const {
    if (reads_panels_in_place && job_.weights != nullptr) return int(greater(0, plan_.flatness));
    return b_is_panels_ && plan_.packs_b == 0 ? plan_.flatness : 0;
  }
  bool is_last_block() const { return index_ + 1 == region_.last_block; }

  INLINED PackedB packed_b(const Block& block) const {
    if (job_.weights == nullptr) {
      return {room_ + plan_.b_at(), block, left_, right_ - left_, first_dot_};
    }
    return packed_weights(job_.weights, job_.p, plan_, region_.item, index_, block);
  }

  INLINED void multiply_block(const Block& block, long top, long rows) {
    PackedB packed = packed_b(block);
    a_.find(tiles_.a, block, top, rows);
    aim_output(block, packed, top, rows);
    if (reads_panels_in_place && plan_.is_turned != 0 && job_.p.n <= lanes) {
      const Operand b = job_.weights == nullptr
                            ? b_.from(0, block.start)
                            : Operand{packed.address_of(0), word_bytes, vector_bytes};
      return multiply_turned(tiles_.out, a_.from(top, block.start), b, rows, job_.p.n, block.depth);
    }
    const bool brings_b = top == region_.top;
    const bool is_b_kept = job_.weights != nullptr || rows < region_.bottom - region_.top;
    for (tiles_.left = left_; tiles_.left < right_; tiles_.left = tiles_.right) {
      if (!is_b_kept) packed.restart_at(tiles_.left);
      const long end =
          brings_b ? lesser(tiles_.left + plan_.strip_tiles * tile_width_, right_) : right_;
      if (tiles_.left < first_dot_) {
        multiply_strip<false>(block, packed, rows, lesser(end, first_dot_), brings_b);
      } else {
        multiply_strip<true>(block, packed, rows, end, brings_b);
      }
    }
    if (job_.is_requantised() && is_last_block() && slice_ == nullptr) {
      job_.merge({tiles_.out.c + left_, tiles_.out.pitch},
                 {region_.item, top, top + rows, left_, right_});
    }
  }

  INLINED void aim_output(const Block& block, const PackedB& packed, long top, long rows) {
    const bool is_first = index_ == region_.first_block;
    Output& out = tiles_.out;
    if (slice_ != nullptr) {
      out.aim_at(slice_ + top * job_.p.n, job_.p.n, !is_first);
    } else if (job_.is_requantised()) {
      const long row = plan_.blocks > 1 ? top - region_.top : 0;
      const long pitch = round_up(right_ - left_, lanes);
      Sum* waiting = reinterpret_cast<Sum*>(room_ + plan_.sums_at());
      out.aim_at(waiting + row * pitch - left_, pitch, !is_first);
    } else {
      job_.aim(out, region_.item, top, is_first, is_last_block());
    }
    if (is_integer && (a_zero_ != 0 || b_zero_ != 0)) {
      out.is_unchanged = false;
      out.a_zero = a_zero_;
      if (a_zero_ != 0) out.column_sums = packed.column_sums();
      if (b_zero_ != 0) out.row_terms = a_.terms(tiles_.a, block, rows, a_zero_, b_zero_);
    }
  }

  template <bool IsDot>
  INLINED void multiply_strip(const Block& block, const PackedB& packed, long rows, long end,
                              bool brings_b) {
    constexpr unsigned long step_bytes = IsDot ? vector_bytes : word_bytes;
    const long vectors = take_columns<IsDot>(tiles_, end, IsDot ? dot_width : tile_width_);
    tiles_.steps = long(a_.bytes(block) / step_bytes);
    tiles_.tail_bytes = long(a_.bytes(block) % step_bytes);
    find_b<IsDot>(block, packed, vectors, brings_b);
    tiles_.ahead.start = nullptr;
    if (!IsDot && brings_b && plan_.prefetches_b != 0) look_ahead(block, packed, rows);
    multiply_rows(tiles_, rows, family_of<IsDot>(vectors));
  }

  template <bool IsDot>
  INLINED void find_b(const Block& block, const PackedB& packed, long vectors, bool brings_b) {
    // Integers need their sums, and a packed A is read in whole words.
    const bool stays = IsDot ? !is_integer && job_.weights == nullptr && b_.is_ready() &&
                                   b_.has_contiguous_lines() &&
                                   a_.bytes(block) == block.depth * element_bytes
                             : b_is_panels_ && plan_.packs_b == 0;
    const bool is_copied = !IsDot && b_is_panels_ && brings_b && vectors == panel_vectors;
    if (stays || is_copied) {
      if (!stays) tiles_.copy = packed.address_of(tiles_.left);
      return tiles_.b.set(b_.from(tiles_.left, block.start).start, b_.step, b_.line);
    }
    packed.find(tiles_.b, tiles_.left, vectors);
    if (job_.weights == nullptr && brings_b) {
      packed.pack(b_, job_.p.k, tiles_.left, tiles_.right, is_integer && a_zero_ != 0);
    }
  }

  // The rows share the next strip between them.
  INLINED void look_ahead(const Block& block, const PackedB& packed, long rows) {
    const long height = lesser(rows, ROWS);
    const long share = ceil_div(panel_width * word_bytes, rows);
    const bool wraps = tiles_.right >= right_;
    if (job_.weights != nullptr) {  // What follows the last columns is the next block's first.
      tiles_.ahead.set(packed.address_of(tiles_.right), share * height, tiles_.b.column);
      tiles_.ahead_per_row = share * block.taps * block.words();
    } else if (b_.line == element_bytes && !(wraps && is_last_block())) {
      const Operand next =
          wraps ? b_.from(left_, block.start + block.depth) : b_.from(tiles_.right, block.start);
      tiles_.ahead.set(next.start, word_depth * b_.step, element_bytes);
      tiles_.ahead_per_row = word_depth > 1 ? b_.step / height : share * element_bytes / word_bytes;
    }
  }

  const Job& job_;
  const Plan& plan_;
  Byte* room_;
  const Region& region_;
  Sum* slice_;
  RowsOfA a_;
  Operand b_;
  long first_dot_;
  Sum a_zero_, b_zero_;
  bool b_is_panels_;  // As it is, but for its pitch.
  long tile_width_;
  long left_, right_, index_;  // The columns and the block of K in hand.
  Tiles tiles_;
};
