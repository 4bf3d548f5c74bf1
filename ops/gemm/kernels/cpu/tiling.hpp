// Covers rows of C with the sizes of tile that are compiled.
#pragma once

#include "tile.hpp"

constexpr int dot_width = registers / 8;
constexpr int tallest_of_all = greater(ROWS, 8);  // Each row's pointer takes a register too.

constexpr int tallest_tile(int vectors, bool is_dot) {
  if (is_dot) return vectors == 1 ? 8 : 4;
  if (vectors == panel_vectors) return ROWS;
  return int(clamped<long>((registers - 1) / vectors - 1, 1, tallest_of_all));
}

// Where B is read in place, tiles need not be as wide as a panel. Narrower ones are taller, and so
// pass over B less often. Flat ones read longer runs of it, or several packed panels at once.
constexpr long tile_width(int flatness) {
  return flatness < 0 ? greater(lanes, panel_width - lanes) : panel_width << flatness;
}

// The tiles of one width.
struct TileFamily {
  long tallest;
  void (*of_height[tallest_of_all])(const Tiles&);
};

template <int Vectors, bool IsDot, bool IsEmulated = false>
constexpr TileFamily family = []<int... Y>(std::integer_sequence<int, Y...>) {
  return TileFamily{sizeof...(Y), {Tile<Y + 1, Vectors, IsDot, IsEmulated>::multiply_all...}};
}(std::make_integer_sequence<int, tallest_tile(Vectors, IsDot)>());

template <bool IsDot, bool IsEmulated, int... X>
INLINED const TileFamily& family_among(long vectors, std::integer_sequence<int, X...>) {
  static constexpr TileFamily families[] = {family<X + 1, IsDot, IsEmulated>...};
  if constexpr (reads_panels_in_place && !IsDot) {
    if (vectors > 2 * panel_vectors) return family<4 * panel_vectors, IsDot>;
    if (vectors > panel_vectors) return family<2 * panel_vectors, IsDot>;
  }
  return families[vectors - 1];
}

template <bool IsDot>
INLINED const TileFamily& family_of(long vectors) {
  constexpr auto widths = std::make_integer_sequence<int, IsDot ? dot_width : panel_vectors>();
  return is_emulated ? family_among<IsDot, may_be_emulated>(vectors, widths)
                     : family_among<IsDot, false>(vectors, widths);
}

// Gives `tiles` as many columns before `end` as one width of tile can cover, and returns that width
// in vectors.
template <bool IsDot>
INLINED long take_columns(Tiles& tiles, long end, unsigned widest) {
  const auto left = unsigned(end - tiles.left);
  while (widest > panel_width && widest > left) widest /= 2;
  const long width = lesser(widest, left);
  const long vectors = IsDot ? width : ceil_div(width, lanes);
  tiles.right = left < 2 * widest ? tiles.left + width : end - left % widest;
  tiles.last_bytes = (IsDot ? width : width - (vectors - 1) * lanes) * word_bytes;
  return vectors;
}

// Multiplies `rows` rows by the columns that `tiles` has. If B is to be copied, the first row of
// tiles does that and the others read the copy.
INLINED void multiply_rows(Tiles& tiles, long rows, const TileFamily& family) {
  const auto tallest = unsigned(family.tallest);
  long top = 0;
  do {
    // The last two share what is left, since a low tile is slow.
    const auto left = unsigned(rows - top);
    const unsigned height = left <= tallest ? left : left < 2 * tallest ? (left + 1) / 2 : tallest;
    const bool copies = tiles.copy != nullptr;
    unsigned taken = height;
    if (left >= 2 * height && !copies) {
      taken = left % height == 0 ? left : left - left % height - height;
    }
    tiles.top = top;
    tiles.bottom = top += taken;
    tiles.is_busy = copies || tiles.ahead.start != nullptr ||
                    (reads_panels_in_place && tiles.last_bytes != vector_bytes);
    family.of_height[height - 1](tiles);
    if (!copies) continue;
    tiles.b.set(tiles.copy, panel_width * word_bytes, tiles.steps * word_bytes);
    tiles.copy = nullptr;
  } while (top < rows);
}
