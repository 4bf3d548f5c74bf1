// The loop nest: blocks of columns, of K and of rows, then strips of columns, then tiles.
//
// A block of B stays in the second-level cache while the rows pass by. The first rows bring it in
// strip by strip, packing each and prefetching the next.
#pragma once

#include "packed_b.hpp"
#include "rows_of_a.hpp"
#include "tiling.hpp"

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
        b_zero_(zero_after_flip(job.with.b_zero, job.p.b_type, true)) {
    tiles_.rows = a_.table();
    tiles_.a_step = a_.step();
    tiles_.copy = {};
  }

  INLINED void run() {
    for (left_ = region_.left; left_ < region_.right; left_ = right_) {
      right_ = lesser(left_ + plan_.block_panels * panel_width, region_.right);
      for (index_ = region_.first_block; index_ < region_.last_block; ++index_) {
        block_ = block_at(index_, job_.p, plan_);
        for (long top = region_.top; top < region_.bottom; top += plan_.block_rows) {
          multiply_block(top, lesser(plan_.block_rows, region_.bottom - top));
        }
      }
    }
  }

 private:
  long strip() const { return plan_.strip_panels * panel_width; }

  INLINED void multiply_block(long top, long rows) {
    a_.list(block_, top, rows);
    tiles_.rows_per_tap = rows;
    tiles_.taps = block_.taps;
    PackedB packed = job_.weights != nullptr
                         ? packed_weights(job_.weights, job_.p, plan_, region_.item, index_)
                         : PackedB(room_ + plan_.b_at(), block_, left_, right_ - left_, first_dot_);
    const bool is_first = index_ == region_.first_block;
    const bool is_last = index_ + 1 == region_.last_block;
    Output& out = tiles_.out;
    if (slice_ != nullptr) {
      out = {.c = slice_ + top * job_.p.n, .pitch = job_.p.n, .adds_c = !is_first, .beta = 1};
    } else if (job_.is_requantised()) {
      const long row = plan_.blocks > 1 ? top - region_.top : 0;
      const long pitch = round_up(right_ - left_, lanes);
      Sum* sums = reinterpret_cast<Sum*>(room_ + plan_.sums_at());
      out = {.c = sums + row * pitch - left_, .pitch = pitch, .adds_c = !is_first};
    } else {
      out = job_.output(region_.item, top, is_first, is_last);
    }
    if constexpr (is_integer) {
      out.a_zero = a_zero_;
      if (a_zero_ != 0) out.column_sums = packed.column_sums();
      if (b_zero_ != 0) out.row_terms = a_.terms(block_, rows, a_zero_, b_zero_);
    }

    const bool brings_b = top == region_.top;
    const bool is_b_kept = job_.weights != nullptr || top + rows < region_.bottom || !brings_b;
    for (tiles_.left = left_; tiles_.left < right_; tiles_.left = tiles_.right) {
      if (!is_b_kept) packed.restart_at(tiles_.left);
      const long end = brings_b ? lesser(tiles_.left + strip(), right_) : right_;
      if (tiles_.left < first_dot_) {
        multiply_strip<false>(packed, rows, lesser(end, first_dot_), brings_b);
      } else {
        multiply_strip<true>(packed, rows, end, brings_b);
      }
    }
    if (is_last && slice_ == nullptr && job_.is_requantised()) {
      job_.merge({out.c + left_, out.pitch, 1}, {region_.item, top, top + rows, left_, right_});
    }
  }

  // As many columns before `end` as tiles of one width can cover.
  template <bool IsDot>
  INLINED void multiply_strip(const PackedB& packed, long rows, long end, bool brings_b) {
    constexpr unsigned long widest = IsDot ? dot_width : panel_width;
    constexpr unsigned long step_bytes = IsDot ? vector_bytes : word_bytes;
    const long left = tiles_.left;
    const long width = lesser(widest, end - left);
    const long vectors = IsDot ? width : ceil_div(width, lanes);
    tiles_.right = left + greater(width, long((end - left) / widest * widest));
    tiles_.last_bytes = (IsDot ? width : width - (vectors - 1) * lanes) * word_bytes;
    tiles_.steps = long(a_.bytes(block_) / step_bytes);
    tiles_.tail_bytes = long(a_.bytes(block_) % step_bytes);
    tiles_.b = packed.panels_at(left, vectors);
    if (job_.weights == nullptr) fetch_b<IsDot>(packed, brings_b);
    if (!IsDot) look_ahead(rows, brings_b);
    multiply_rows(tiles_, rows, family_of<IsDot>(vectors));
  }

  template <bool IsDot>
  INLINED void fetch_b(const PackedB& packed, bool brings_b) {
    const Operand from = b_.from(tiles_.left, block_.start);
    const Panels in_place{from.start, from.step, from.line};
    // Integers need their sums, and a packed A is read in whole words.
    const bool suits_tiles = IsDot ? !is_integer && b_.is_ready() && b_.has_contiguous_lines() &&
                                         a_.bytes(block_) == block_.depth * element_bytes
                                   : element_bytes == word_bytes && b_.line == word_bytes;
    if (suits_tiles && (IsDot || plan_.packs_b == 0)) {
      tiles_.b = in_place;
    } else if (suits_tiles && brings_b) {
      tiles_.copy = std::exchange(tiles_.b, in_place);
    } else if (brings_b) {
      packed.pack(b_, job_.p.k, tiles_.left, tiles_.right, is_integer && a_zero_ != 0);
    }
  }

  // The rows of tiles share the next strip between them.
  INLINED void look_ahead(long rows, bool brings_b) {
    tiles_.ahead = {room_, 0, 0};
    tiles_.ahead_per_tile = 0;
    if (!brings_b || strip() >= job_.p.n) return;
    const bool wraps = tiles_.right >= right_;
    if (wraps && index_ + 1 == region_.last_block) return;
    const long column = wraps ? left_ : tiles_.right;
    const long share = ceil_div(panel_width * word_bytes, ceil_div(rows, ROWS));
    if (job_.weights != nullptr) {
      tiles_.ahead = packed_weights(job_.weights, job_.p, plan_, region_.item, index_ + wraps)
                         .panels_at(column, panel_vectors);
      tiles_.ahead.step = share;
      tiles_.ahead_per_tile = share * block_.taps * block_.words();
    } else if (b_.line == element_bytes) {
      const long start = block_.start + (wraps ? block_.depth : 0);
      tiles_.ahead = {b_.from(column, start).start, word_depth * b_.step, element_bytes};
      tiles_.ahead_per_tile = word_depth > 1 ? b_.step : share * element_bytes / word_bytes;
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
  long left_, right_, index_;  // The block in hand.
  Block block_;
  Tiles tiles_;
};
