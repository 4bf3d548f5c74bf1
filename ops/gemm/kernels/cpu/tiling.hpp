// Covers rows of C with the sizes of tile that are compiled.
#pragma once

#include "tile.hpp"

constexpr int dot_width = registers / 8;
constexpr int tallest_of_all = greater(ROWS, 8);  // Each row's pointer takes a register too.

constexpr int tallest_tile(int vectors, bool is_dot) {
  if (is_dot) return 4;
  return vectors == panel_vectors ? ROWS
                                  : int(lesser(tallest_of_all, (registers - 1) / vectors - 1));
}

// The tiles of one width.
struct TileFamily {
  long tallest;
  void (*of_height[tallest_of_all])(const Tiles&);
};

template <int Vectors, bool IsDot, bool IsEmulated>
constexpr TileFamily family = []<int... Y>(std::integer_sequence<int, Y...>) {
  return TileFamily{sizeof...(Y), {Tile<Y + 1, Vectors, IsDot, IsEmulated>::multiply_all...}};
}(std::make_integer_sequence<int, tallest_tile(Vectors, IsDot)>());

template <bool IsDot, bool IsEmulated, int... X>
const TileFamily& family_among(long vectors, std::integer_sequence<int, X...>) {
  static constexpr TileFamily families[] = {family<X + 1, IsDot, IsEmulated>...};
  return families[vectors - 1];
}

template <bool IsDot>
const TileFamily& family_of(long vectors) {
  constexpr auto widths = std::make_integer_sequence<int, IsDot ? dot_width : panel_vectors>();
  return is_emulated ? family_among<IsDot, may_be_emulated>(vectors, widths)
                     : family_among<IsDot, false>(vectors, widths);
}

// Multiplies `rows` rows by the columns that `tiles` has. If B is to be copied, the first row of
// tiles does that and the others read the copy.
INLINED void multiply_rows(Tiles& tiles, long rows, const TileFamily& family) {
  for (tiles.top = 0; tiles.top < rows; tiles.top = tiles.bottom) {
    // The last two share what is left, since a low tile is slow.
    const auto left = unsigned(rows - tiles.top);
    const auto tallest = unsigned(family.tallest);
    const unsigned height = left <= tallest ? left : left < 2 * tallest ? (left + 1) / 2 : tallest;
    unsigned count = 1;
    if (left >= 2 * height && tiles.copy.start == nullptr) {
      count = left / height - (left % height != 0 ? 1 : 0);
    }
    tiles.bottom = tiles.top + count * height;
    family.of_height[height - 1](tiles);
    tiles.ahead.start += count * tiles.ahead_per_tile;
    if (tiles.copy.start != nullptr) tiles.b = std::exchange(tiles.copy, {});
  }
}
