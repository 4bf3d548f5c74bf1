// Sums every tap of every window.
#include "strips.hpp"

namespace {

// The smallest filters spend much of their time on loops, unless those are unrolled.
Filter::Loop loop_for(int width, int height) {
  if (width == height && height >= SharingRows<>::least_height) {
    if (width == 3) return filter_tiles<SharingRows<3>>;
    if (width == 5) return filter_tiles<SharingRows<5>>;
  }
  return loop_for_height(height);
}

}  // namespace

void convolve_directly(void* out, const void* image, const float* weights, float* scratch,
                       Problem problem, float fill, Division division) {
  const Images images{problem, out, image, fill, division.is_streamed != 0};
  const int width = problem.filter_width;
  const int height = problem.filter_height;
  for_each_region(images, scratch, division, [&](const Region& region, Arena arena) {
    const Filter filter{arena.in_order(weights, width * height, problem.is_flipped), width, height,
                        loop_for(width, height)};
    Source source(images, region, band_rows + height - 1, division.is_prefetched != 0, arena);
    source.advance(height - 1);
    write_bands(images, region, arena, [&](float* const* band, bool is_streamed) {
      source.advance(band_rows);
      source.filter_into(band, filter, is_streamed);
    });
  });
}
