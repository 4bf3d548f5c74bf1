// Multiplies f32 in place where K is so short that starting a tile costs as much as its steps do.
// The tiles are inlined, so what they need not do is compiled away, and C is written row by row.
#pragma once

#include "job.hpp"
#include "packed_b.hpp"

// Each row of C is some whole panels, and then `Last` vectors.
template <int Last, bool IsWide>
class BriefProduct {
 public:
  [[gnu::noinline]] static void multiply(const Output& out, const Problem& p, const Byte* a,
                                         const Byte* b, bool is_packed) {
    BriefProduct product(out, p, a, b, is_packed);
    product.take_rows<(Last == 1 && !IsWide ? 8 : 4)>(p.m);
  }

 private:
  INLINED BriefProduct(const Output& out, const Problem& p, const Byte* a, const Byte* b,
                       bool is_packed)
      : out_(out),
        b_(b),
        last_left_(IsWide ? (p.n - 1UL) / panel_width * panel_width : 0),
        last_((p.n - last_left_ - (Last - 1) * lanes) * word_bytes),
        b_column_(is_packed ? p.k * word_bytes : word_bytes),
        b_step_(is_packed ? panel_width * word_bytes : p.b.row * word_bytes),
        last_b_step_(is_packed ? Last * vector_bytes : b_step_) {
    tiles_.read_in_place(a, p.a.row * word_bytes, p.a.column * word_bytes, p.k);
  }

  // Low tiles are not slow here, since each starts before the one before has finished.
  template <int Rows>
  INLINED void take_rows(long rows) {
    for (; rows >= Rows; rows -= Rows, row_ += Rows) {
      for (long left = 0; left < last_left_; left += panel_width) {
        take_tile<Rows, panel_vectors>(left, b_step_, Part(vector_bytes));
      }
      take_tile<Rows, Last>(last_left_, last_b_step_, last_);
      tiles_.a.first += Rows * tiles_.a.pitch;
    }
    if constexpr (Rows > 1) take_rows<Rows / 2>(rows);
  }

  template <int Rows, int Vectors>
  INLINED void take_tile(long left, long b_step, Part last) {
    tiles_.b.set(b_ + left * b_column_, b_step, b_column_);
    Tile<Rows, Vectors, false, false, true>::multiply_one(tiles_, out_, row_, left, last);
  }

  const Output& out_;
  const Byte* b_;
  long last_left_;
  Part last_;
  long b_column_, b_step_, last_b_step_;
  long row_ = 0;
  Tiles tiles_;
};

// C is `p.m` by `p.n`, from where `out`, `a` and `b` point. K is not empty.
template <int Last = 1>
INLINED void multiply_brief_piece(const Output& out, const Problem& p, const Byte* a, const Byte* b,
                                  bool is_packed) {
  if constexpr (Last < panel_vectors) {
    if ((p.n - 1UL) % panel_width >= Last * lanes) {
      return multiply_brief_piece<Last + 1>(out, p, a, b, is_packed);
    }
  }
  p.n > panel_width ? BriefProduct<Last, true>::multiply(out, p, a, b, is_packed)
                    : BriefProduct<Last, false>::multiply(out, p, a, b, is_packed);
}

// It takes as many columns at once as leave B and a row of tiles in the first-level cache.
[[gnu::noinline]] inline void multiply_briefly(const Job& job, const Region& region) {
  Problem piece = job.p;
  piece.m = int(region.bottom - region.top);
  const bool is_packed = job.weights != nullptr;
  const Byte* a = operand_a(job.a, job.p, region.item).from(region.top, 0).start;
  const Block block = block_at(0, job.p, job.plan);
  constexpr long cached_words = 7000;
  const long width = round_up(cached_words / (job.p.k + 4), panel_width);
  for (long left = region.left; left < region.right; left += width) {
    piece.n = int(lesser(width, region.right - left));
    Output out;
    job.aim(out, region.item, region.top, true, true);
    out.c += left;
    if (out.bias != nullptr) out.bias += left;
    const Byte* b =
        is_packed
            ? packed_weights(job.weights, job.p, job.plan, region.item, 0, block).address_of(left)
            : operand_b(job.b, job.p, region.item).from(left, 0).start;
    multiply_brief_piece(out, piece, a, b, is_packed);
  }
}
