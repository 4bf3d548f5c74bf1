// Sums every tap of every window.
#include "strips.hpp"

void convolve_directly(void* out, const void* image, const float* weights, float* scratch,
                       Problem problem, float fill, Division division) {
  const Images images{problem, out, image, fill, division.is_streamed != 0};
  const int width = problem.filter_width;
  const int height = problem.filter_height;
  for_each_region(images, scratch, division, [&](const Region& region, Arena arena) {
    const Filter filter{arena.in_order(weights, width * height, problem.is_flipped), width, height};
    Source source(images, region, band_rows + height - 1, division.is_prefetched != 0, arena);
    source.advance(height - 1);
    write_bands(images, region, arena, [&](float* const* band, bool is_streamed) {
      source.advance(band_rows);
      source.filter_into(band, filter, is_streamed);
    });
  });
}
