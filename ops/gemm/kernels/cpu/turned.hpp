// For a transposed A of f32 and a few columns, the operands trade roles: vectors run down C's
// columns, as they do along A, and B is broadcast. The sums are turned back as they are written.
#pragma once

#include "pack.hpp"
#include "tiling.hpp"

// Both operands start at the block of K, and `a` at the row for which `out` does.
[[gnu::noinline]] inline void multiply_turned(const Output& out, const Operand& a, const Operand& b,
                                              long rows, long columns, long depth) {
  constexpr long height = tile_width(2);
  alignas(line_bytes) Sum sums[lanes][height];
  alignas(line_bytes) Sum square[lanes][lanes];
  Tiles tiles;
  tiles.read_in_place(b.start, b.line, b.step, depth);
  tiles.out.aim_at(sums[0], height, false);
  const Part part(columns * word_bytes);
  // A single column with no gaps is written as a row is, unless it has a bias of its own.
  const bool is_one_run = out.pitch == 1 && out.bias == nullptr;
  for (long top = 0; top < rows; top += height) {
    const long count = lesser(height, rows - top);
    for (tiles.left = 0; tiles.left < count; tiles.left = tiles.right) {
      const long vectors =
          take_columns<false>(tiles, count, tile_width(int(greater(0, 3 - columns))));
      tiles.b.set(a.from(top + tiles.left, 0).start, a.step, a.line);
      multiply_rows(tiles, columns, family_of<false>(vectors));
    }
    for (long first = 0; first < count; first += lanes) {
      const long taken = lesser(lanes, count - first);
      if (is_one_run) {
        Sums tile[1][1] = {{load<Sums>(sums[0] + first)}};
        write_tile(tile, out, top + first, 0, Part(taken * word_bytes));
        continue;
      }
      const Operand lines{reinterpret_cast<Byte*>(sums[0] + first), sizeof sums[0], word_bytes};
      pack_panel(reinterpret_cast<Byte*>(square), lines, columns, taken);
      for (long row = 0; row < taken; ++row) {
        Sums tile[1][1] = {{load<Sums>(square[row])}};
        write_tile(tile, out, top + first + row, 0, part);
      }
    }
  }
}
