// Takes a tile to its spectrum and back, depth first, so that each block stays in the nearest cache
// that can hold it. A spectrum is in the order of that walk.
#pragma once

#include "passes.hpp"
#include "transpose.hpp"

constexpr int square_floats = 2 * lanes * lanes;

// The most even of the fewest passes that split into `parts`.
constexpr int radix_for(int parts, int greatest) {
  const int bits = __builtin_ctz(parts);
  return 1 << ceil_div(bits, ceil_div(bits, __builtin_ctz(greatest)));
}

// A block of complex points, and the angles of its two moduli's constants.
struct Block {
  float* first;
  unsigned y_angle, x_angle;
  int place;  // Where its part of a spectrum starts.
};

// Splits a block down to squares of a vector's width. Each is split down its columns, transposed,
// and given to `finish` for its last pass. If `Returns`, all that is then undone.
//
// With a `Step` of 2, only the upper half of a tile is taken. Its modulus is a factor of the whole
// tile's, so it splits into every other one of the same parts, and the same spectrum serves.
template <int Rows, int Columns, bool Returns, int Step = 1, class Finish>
void walk(const Block& block, const Scales& scales, Finish& finish) {
  constexpr bool is_square = Rows == lanes && Columns == lanes;
  constexpr bool is_down = Rows > lanes || is_square;
  constexpr int radix =
      is_square ? lanes : radix_for((is_down ? Rows : Columns) / lanes, registers / 2);
  constexpr int rows = is_down ? Rows / radix : Rows;
  constexpr int columns = is_down ? Columns : Columns / radix;
  constexpr int stride = is_down ? rows * tile_pitch : columns;
  const unsigned angle = is_down ? block.y_angle : block.x_angle;
  const auto factors = [&] {
    if constexpr (Rows == tile_height) {
      return scales;
    } else {
      return Twiddles{angle / radix};
    }
  }();
  const auto transpose_square = [&] {
    transpose<tile_pitch>(block.first);
    transpose<tile_pitch>(block.first + half_width);
  };

  pass<radix / Step, stride, rows, columns, false>(block.first, factors);
  if constexpr (is_square) {
    transpose_square();
    finish(block.first, Twiddles{block.x_angle / lanes}, block.place);
    if constexpr (Returns) transpose_square();
  } else {
#pragma GCC unroll 1
    for (int index = 0; index < radix; index += Step) {
      Block part = block;
      part.first += index / Step * stride;
      part.place += index * 2 * rows * columns;
      (is_down ? part.y_angle : part.x_angle) = root_angle(angle, radix, index);
      walk<rows, columns, Returns>(part, scales, finish);
    }
  }
  if constexpr (Returns) pass<radix / Step, stride, rows, columns, true>(block.first, factors);
}

// Spoils the tile. The spectrum is divided by its size, as the way back needs.
inline void make_spectrum(float* spectrum, float* tile, float scale) {
  constexpr float share = 1.0F / (tile_height * half_width);
  auto keep = [&](float* square, Twiddles twiddles, int place) {
    pass<lanes, tile_pitch, 1, lanes, false>(square, twiddles);
    for (int y = 0; y < lanes; ++y, place += 2 * lanes) {
      const Points points = load_points(square + y * tile_pitch);
      store(spectrum + place, points.re * share);
      store(spectrum + place + lanes, points.im * share);
    }
  };
  walk<tile_height, half_width, false>({tile, 0, turn / 4, 0}, {scale, {}}, keep);
}

// `rows` is the tile's height, or half of it. Calls `meanwhile()` once for each square.

template <class Meanwhile>
void convolve_tile(float* tile, int rows, const float* spectrum, Scales scales,
                   Meanwhile meanwhile) {
  auto multiply = [&](float* square, Twiddles twiddles, int place) {
    meanwhile();
    multiply_square(square, twiddles, spectrum + place);
  };
  const Block whole{tile, 0, turn / 4, 0};
  if (rows == tile_height) return walk<tile_height, half_width, true>(whole, scales, multiply);
  scales.forward *= 2;
  walk<tile_height, half_width, true, 2>(whole, scales, multiply);
}
