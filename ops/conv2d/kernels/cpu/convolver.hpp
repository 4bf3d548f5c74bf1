// Convolves one tile's outputs, in the layers that ../layers.hpp describes.
#pragma once

#include "coverage.hpp"
#include "spectra.hpp"

constexpr unsigned no_ceiling = magnitude_bits + 1;

inline float float_of(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned magnitude_of(float value) {
  return __builtin_bit_cast(unsigned, value) & magnitude_bits;
}

// Has `read(row, y)` write a corner of a tile of `rows`. The rest, and any magnitude of `ceiling`
// or more, becomes zero. Gives the greatest magnitude that is left.
template <class Read>
unsigned fill_tile(float* tile, int rows, int width, int height, unsigned ceiling,
                   const Read& read) {
  constexpr int lag = 4;  // Loads wait for stores that they overlap in part, until those are done.
  Integers greatest{};
  for (int y = 0; y < rows + lag; ++y) {
    if (y < rows) {
      float* row = tile + y * tile_pitch;
      const int filled = y < height ? width : 0;
      for (int x = filled / lanes * lanes; x < tile_width; x += lanes) store(row + x, Vector{});
      if (filled > 0) read(row, y);
    }
    if (y < lag || y >= height + lag) continue;
    float* row = tile + (y - lag) * tile_pitch;
    for (int x = 0; x < width && ceiling != no_ceiling; x += lanes) {
      store(row + x, magnitudes_at(row + x) < int(ceiling) ? load(row + x) : Vector{});
    }
#pragma GCC unroll 8
    for (int x = 0; x < half_width; x += lanes) {
      greatest =
          greater(greatest, greater(magnitudes_at(row + x), magnitudes_at(row + half_width + x)));
    }
  }
  int result = 0;
  for (int lane = 0; lane < lanes; ++lane) result = greater<int>(result, greatest[lane]);
  return result;
}

// What the `once` stage makes of a filter.
struct Spectrum {
  float points[tile_height * tile_width];
  unsigned greatest_weight;

  // Weights that are all zero need no scaling.
  [[nodiscard]] Layer layer() const {
    return layer_under(greatest_weight == 0 ? magnitude_of(1) : greatest_weight, 0);
  }
};

// A tile's outputs, and the room in which they are made.
struct Convolver {
  const Images& images;
  const float* weights;
  const Spectrum& spectrum;
  float* tile;
  Region region;
  UpcomingArea next_pixels;  // The next tile's.
  int needed_rows = region.height + images.filter_height - 1;
  int rows = needed_rows <= tile_height / 2 ? tile_height / 2 : tile_height;

  void convolve(Coverage& coverage) {
    Layer layer = read_under(no_ceiling);
    // A weight that is not finite spoils every product, so every output is summed.
    if (spectrum.layer().kind != Layer::finite) layer = {Layer::infinities, 0, 0, 0};
    if (surely_reaches_all(tile, layer.least, images, region)) {
      if (layer.kind == Layer::finite) transform_layer(layer);
      for (int y = 0; y < region.height; ++y) write_run(layer, y, 0, region.width);
      return;
    }
    for (coverage.start(region);; layer = read_under(layer.least)) {
      const auto [settles_any, leaves_any] =
          coverage.settle(tile, needed_rows, layer.least, images);
      if (settles_any && layer.kind == Layer::finite) transform_layer(layer);
      coverage.for_each_run([&](int y, int x, int count) { write_run(layer, y, x, count); });
      if (!leaves_any) return;
    }
  }

  [[nodiscard, gnu::noinline]] Layer read_under(unsigned ceiling) const {
    RowReader reader;
    reader.aim(images, region.x, region.width);
    return layer_under(
        fill_tile(tile, rows, reader.count(), needed_rows, ceiling,
                  [&](float* row, int y) {
                    reader.read(row, images.image_row(region.plane, region.y - images.top + y));
                  }),
        images.filter_width * images.filter_height);
  }

  void transform_layer(const Layer& layer) {
    // Two even factors cannot overflow or underflow unless the result does.
    constexpr int exponent_shift = 23;
    const unsigned exponents =
        (layer.unscale_bits + spectrum.layer().unscale_bits) >> exponent_shift;
    const Scales scales{float_of(layer.scale_bits),
                        {float_of(exponents / 2 << exponent_shift),
                         float_of((exponents + 1) / 2 << exponent_shift)}};
    UpcomingArea outputs{images.outputs_from(region), region.width, region.height};

    const int squares = rows * tile_width / square_floats;
    convolve_tile(tile, rows, spectrum.points, scales, [&, done = 0]() mutable {
      const int count = (done + 1) * tile_height / squares - done * tile_height / squares;
      ++done;
      next_pixels.fetch_rows(count);
      outputs.fetch_rows(count);
    });
  }

  void write_run(const Layer& layer, int y, int x, int count) const {
    const long offset = images.out_row(region.plane, region.y + y) + region.x + x;
    const float* window = tile + y * tile_pitch + x;
    if (layer.kind == Layer::finite) {
      const int last_tap = (images.filter_height - 1) * tile_pitch + images.filter_width - 1;
      return write_outputs(images, offset, window + last_tap, count);
    }
    float values[tile_width];
    const float constant = layer.kind == Layer::nans ? __builtin_nanf("") : 0;
    for (int i = 0; i < count; ++i) values[i] = constant;
    if (layer.kind == Layer::infinities) add_members(values, count, window, int(layer.least));
    write_outputs(images, offset, values, count);
  }

  // Beside an infinity no finite pixel counts, so only the layer's own are visited.
  void add_members(float* sums, int count, const float* window, int least) const {
    const int width = images.filter_width;
    const int taps = width * images.filter_height;
    const int columns = count + width - 1;
    for (int j = 0; j < images.filter_height; ++j) {
      const float* row = window + j * tile_pitch;
      for (int first = 0; first < columns; first += lanes) {
        if (lanes_at_least(magnitudes_at(row + first), least) == 0) continue;
        for (int x = first; x < lesser(first + lanes, columns); ++x) {
          if (int(magnitude_of(row[x])) < least) continue;
          const int end = lesser(x + 1, count);
          for (int i = greater(x - width + 1, 0); i < end; ++i) {
            sums[i] += row[x] * weight_at(weights, taps, j * width + x - i, images.is_flipped);
          }
        }
      }
    }
  }
};
