// Overlap-save: each tile is read, transformed, multiplied and written while it is in the cache.
#include "convolver.hpp"
#include "threads.hpp"

void transform_filter(Spectrum* spectrum, const float* weights, float* tile, Problem problem) {
  const int width = problem.filter_width;
  const int height = problem.filter_height;
  // A product of spectra convolves, so a correlation's weights go in reversed.
  const int is_reversed = problem.is_flipped == 0 ? 1 : 0;
  const auto read = [&](float* row, int y) {
    for (int x = 0; x < width; ++x)
      row[x] = weight_at(weights, width * height, y * width + x, is_reversed);
  };
  spectrum->greatest_weight = fill_tile(tile, tile_height, width, height, no_ceiling, read);
  make_spectrum(spectrum->points, tile, float_of(spectrum->layer().scale_bits));
}

void convolve_by_transform(void* out, const void* image, const float* weights,
                           const Spectrum* spectrum, float* tiles, Coverage* coverages,
                           Problem problem, float fill, int threads) {
  const Images images{problem, out, image, fill};
  const int width = tile_width - problem.filter_width + 1;
  const int height = tile_height - problem.filter_height + 1;
  const long across = ceil_div(problem.width, width);
  const long down = ceil_div(problem.height, height);
  const long count = problem.planes * down * across;
  const auto region_at = [&](long index) {
    const int x = int(index % across) * width;
    const int y = int(index / across % down) * height;
    return Region{int(index / across / down), x, y, lesser(width, problem.width - x),
                  lesser(height, problem.height - y)};
  };
  // Neighbouring tiles share pixels and cache lines, so a thread takes a run of them.
  on_threads(threads, [&](long thread, int given) {
    const long end = count * (thread + 1) / given;
    for (long index = count * thread / given; index < end; ++index) {
      const long next = index + 1;
      Convolver{
          images,           weights,
          *spectrum,        tiles + thread * tile_height * tile_pitch,
          region_at(index), next < end ? images.pixels_under(region_at(next)) : UpcomingArea{}}
          .convolve(coverages[thread]);
    }
  });
}
