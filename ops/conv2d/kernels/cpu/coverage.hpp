// Finds the outputs of a tile whose windows hold a pixel of a layer.
#pragma once

#include "../layers.hpp"
#include "passes.hpp"
#include "rows.hpp"

using Word = unsigned long;
constexpr int word_bits = 64;
constexpr int row_words = tile_width / word_bits;

INLINED Integers magnitudes_at(const float* pixels) {
  return (Integers)load(pixels) & int{magnitude_bits};
}

// A string of items, each `ItemBits` wide, which `>>` moves by whole items.
template <int Words, int ItemBits>
struct Bits {
  Word words[Words];

  Bits operator|(Bits other) const {
    for (int index = 0; index < Words; ++index) other.words[index] |= words[index];
    return other;
  }

  Bits operator>>(int items) const {
    const int skipped = items * ItemBits / word_bits;
    const int shift = items * ItemBits % word_bits;
    Bits moved{};
    for (int index = skipped; index < Words; ++index) {
      const Word carried = index + 1 < Words ? words[index + 1] << 1 << (word_bits - 1 - shift) : 0;
      moved.words[index - skipped] = words[index] >> shift | carried;
    }
    return moved;
  }
};

using RowBits = Bits<row_words, 1>;
using ColumnBits = Bits<tile_height, word_bits>;  // A word from each row.

// Those bits of a row's `index`th word that are among its first `count`.
constexpr Word first_bits(int count, int index) {
  const int here = count - index * word_bits;
  return here >= word_bits ? ~Word{0} : here <= 0 ? 0 : (Word{1} << here) - 1;
}

// The windows in which this row has a magnitude of `least` or more.
inline RowBits reached_in_row(const float* row, unsigned least, int filter_width) {
  RowBits bits{};
  for (Word& word : bits.words) {
    for (int x = 0; x < word_bits; x += lanes, row += lanes) {
      word |= Word{lanes_at_least(magnitudes_at(row), int(least))} << x;
    }
  }
  return reached_within(bits, filter_width);
}

// A quick test, which may miss. Every window holds one of the few rows that it looks at.
inline bool surely_reaches_all(const float* tile, unsigned least, const Problem& problem,
                               const Region& region) {
  const int step = problem.filter_height;
  for (int y = step - 1; y < region.height + step - 1; y += step) {
    const RowBits reached = reached_in_row(tile + y * tile_pitch, least, problem.filter_width);
    for (int index = 0; index < row_words; ++index) {
      if ((first_bits(region.width, index) & ~reached.words[index]) != 0) return false;
    }
  }
  return true;
}

// A bit for each output of a tile. It lies in a scratch buffer.
class Coverage {
 public:
  void start(const Region& region) {
    for (int index = 0; index < row_words; ++index) {
      for (int y = 0; y < tile_height; ++y) {
        left_[index].words[y] = y < region.height ? first_bits(region.width, index) : 0;
        settled_[index].words[y] = 0;
      }
    }
  }

  struct Outcome {
    bool settles_any, leaves_any;
  };

  // Settles those outputs that are left whose windows have a magnitude of `least` or more.
  Outcome settle(const float* tile, int rows, unsigned least, const Problem& problem) {
    for (int y = 0; y < rows; ++y) {
      const RowBits reached = reached_in_row(tile + y * tile_pitch, least, problem.filter_width);
      for (int index = 0; index < row_words; ++index)
        settled_[index].words[y] = reached.words[index];
    }
    Word any_settled = 0;
    Word any_left = 0;
    for (int index = 0; index < row_words; ++index) {
      settled_[index] = reached_within(settled_[index], problem.filter_height);
      for (int y = 0; y < tile_height; ++y) {
        any_settled |= settled_[index].words[y] &= left_[index].words[y];
        any_left |= left_[index].words[y] ^= settled_[index].words[y];
      }
    }
    return {any_settled != 0, any_left != 0};
  }

  // Calls `visit(y, x, count)` for each run of the outputs that were settled last.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for (int y = 0; y < tile_height; ++y) {
      for (int x = next_with(true, y, 0); x < tile_width;) {
        const int end = next_with(false, y, x);
        visit(y, x, end - x);
        x = next_with(true, y, end);
      }
    }
  }

 private:
  [[nodiscard]] int next_with(bool is_settled, int y, int x) const {
    for (int index = x / word_bits; index < row_words; ++index) {
      const Word word = settled_[index].words[y];
      const Word found = (is_settled ? word : ~word) & ~first_bits(x, index);
      if (found != 0) return index * word_bits + __builtin_ctzl(found);
    }
    return tile_width;
  }

  ColumnBits left_[row_words];
  ColumnBits settled_[row_words];
};
