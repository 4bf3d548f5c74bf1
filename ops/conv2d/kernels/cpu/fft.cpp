// Overlap-save, a tile at a time, in the layers that ../layers.hpp describes.
#include "coverage.hpp"
#include "spectra.hpp"
#include "threads.hpp"

namespace {

constexpr int tile_floats = tile_height * tile_pitch;
constexpr int spectrum_floats = tile_height * tile_width;  // The greatest weight comes after them.
constexpr unsigned no_ceiling = magnitude_bits + 1;

float float_of(unsigned bits) { return __builtin_bit_cast(float, bits); }
unsigned magnitude_of(float value) { return __builtin_bit_cast(unsigned, value) & magnitude_bits; }

// Has `read(row, y)` write a corner of the tile. The rest, and any magnitude of `ceiling` or more,
// becomes zero. Gives the greatest magnitude that is left.
template <class Read>
unsigned fill_tile(float* tile, int width, int height, unsigned ceiling, const Read& read) {
  Integers greatest{};
  for (int y = 0; y < tile_height; ++y) {
    float* row = tile + y * tile_pitch;
    const int filled = y < height ? width : 0;
    for (int x = filled / lanes * lanes; x < tile_width; x += lanes) store(row + x, Vector{});
    if (filled == 0) continue;
    read(row, y);
    for (int x = 0; x < filled && ceiling != no_ceiling; x += lanes) {
      store(row + x, magnitudes_at(row + x) < int(ceiling) ? load(row + x) : Vector{});
    }
    for (int x = 0; x < filled; x += lanes) {
      const Integers magnitudes = magnitudes_at(row + x);
      greatest = magnitudes > greatest ? magnitudes : greatest;
    }
  }
  int result = 0;
  for (int lane = 0; lane < lanes; ++lane) result = greater(result, greatest[lane]);
  return result;
}

// Weights that are all zero need no scaling.
Layer layer_of_weights(unsigned greatest) {
  return layer_under(greatest == 0 ? magnitude_of(1) : greatest);
}

// One thread's means of convolving tiles.
struct Convolver {
  const Images& images;
  const float* weights;
  const float* spectrum;
  float* tile;
  Coverage& coverage;
  Layer weights_layer = layer_of_weights(magnitude_of(spectrum[spectrum_floats]));

  void convolve(const Region& region) {
    RowReader reader;
    reader.aim(images, region.x, region.width);
    const auto read_under = [&](unsigned ceiling) {
      const int height = region.height + images.filter_height - 1;
      const auto read = [&](float* row, int y) {
#ifdef AHEAD
        reader.prefetch(
            images.image_row(region.plane, region.y - images.top + lesser(y + AHEAD, height - 1)));
#endif
        reader.read(row, images.image_row(region.plane, region.y - images.top + y));
      };
      return layer_under(fill_tile(tile, reader.count(), height, ceiling, read));
    };

    Layer layer = read_under(no_ceiling);
    // A weight that is not finite spoils every product, so every output is summed.
    if (weights_layer.kind != Layer::finite) layer = {Layer::infinities, 0, 0, 0};
    if (has_only_bytes() || surely_reaches_all(tile, layer.least, images, region)) {
      if (layer.kind == Layer::finite) transform_layer(layer);
      for (int y = 0; y < region.height; ++y) write_run(region, layer, y, 0, region.width);
      return;
    }
    for (coverage.start(region);; layer = read_under(layer.least)) {
      const auto [settles_any, leaves_any] = coverage.settle(tile, layer.least, images);
      if (settles_any && layer.kind == Layer::finite) transform_layer(layer);
      coverage.for_each_run(
          [&](int y, int x, int count) { write_run(region, layer, y, x, count); });
      if (!leaves_any) return;
    }
  }

  // The bound for these is in terms of 255, so one layer meets it.
  [[nodiscard]] bool has_only_bytes() const {
    return images.reads_bytes != 0 && images.writes_bytes != 0 &&
           magnitude_of(images.fill) <= magnitude_of(255);
  }

  void transform_layer(const Layer& layer) const {
    // Two even factors cannot overflow or underflow unless the result does.
    constexpr int exponent_shift = 23;
    const unsigned exponents = (layer.unscale_bits + weights_layer.unscale_bits) >> exponent_shift;
    const Scales scales{float_of(layer.scale_bits),
                        {float_of(exponents / 2 << exponent_shift),
                         float_of((exponents + 1) / 2 << exponent_shift)}};
    convolve_tile(tile, spectrum, scales, [] {});
  }

  void write_run(const Region& region, const Layer& layer, int y, int x, int count) const {
    const long offset = images.out_row(region.plane, region.y + y) + region.x + x;
    const float* window = tile + y * tile_pitch + x;
    if (layer.kind == Layer::finite) {
      const int last_tap = (images.filter_height - 1) * tile_pitch + images.filter_width - 1;
      return write_outputs(images, offset, window + last_tap, count);
    }
    float values[tile_width];
    const float constant = layer.kind == Layer::nans ? __builtin_nanf("") : 0;
    for (int i = 0; i < count; ++i) {
      values[i] = layer.kind == Layer::infinities ? sum_of(window + i) : constant;
    }
    write_outputs(images, offset, values, count);
  }

  // In double, so that finite terms cannot overflow and cancel an infinity.
  [[nodiscard]] float sum_of(const float* window) const {
    const int width = images.filter_width;
    const int taps = width * images.filter_height;
    double sum = 0;
    for (int j = 0; j < images.filter_height && sum == sum; ++j) {
#pragma omp simd reduction(+ : sum)
      for (int i = 0; i < width; ++i) {
        sum += double{weight_at(weights, taps, j * width + i, images.is_flipped)} *
               window[j * tile_pitch + i];
      }
    }
    return float(sum);
  }
};

}  // namespace

void transform_filter(float* spectrum, const float* weights, float* tile, Problem problem) {
  const int width = problem.filter_width;
  const int height = problem.filter_height;
  // A product of spectra convolves, so a correlation's weights go in reversed.
  const int is_reversed = problem.is_flipped == 0 ? 1 : 0;
  const unsigned greatest = fill_tile(tile, width, height, no_ceiling, [&](float* row, int y) {
    for (int x = 0; x < width; ++x)
      row[x] = weight_at(weights, width * height, y * width + x, is_reversed);
  });
  make_spectrum(spectrum, tile, float_of(layer_of_weights(greatest).scale_bits));
  spectrum[spectrum_floats] = float_of(greatest);
}

void convolve_by_transform(void* out, const void* image, const float* weights,
                           const float* spectrum, float* tiles, void* coverages, Problem problem,
                           float fill, int threads, bool is_large) {
  const Images images{problem, out, image, fill, is_large};
  const int width = tile_width - problem.filter_width + 1;
  const int height = tile_height - problem.filter_height + 1;
  const long across = ceil_div(problem.width, width);
  const long down = ceil_div(problem.height, height);
  share_out(problem.planes * down * across, threads, [&](int thread, long first, long end) {
    Convolver convolver{images, weights, spectrum, tiles + long{thread} * tile_floats,
                        static_cast<Coverage*>(coverages)[thread]};
    for (long index = first; index < end; ++index) {
      const int x = int(index % across) * width;
      const int y = int(index / across % down) * height;
      convolver.convolve({int(index / across / down), x, y, lesser(width, problem.width - x),
                          lesser(height, problem.height - y)});
    }
    if (images.is_streamed()) finish_streaming();
  });
}
