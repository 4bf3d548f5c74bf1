// Filters along rows into a ring that stays in the cache, and from there down the columns.
#include "strips.hpp"

void convolve_separably(void* out, const void* image, const float* weights, float* scratch,
                        Problem problem, float fill, Division division) {
  const Images images{problem, out, image, fill, division.is_streamed != 0};
  const int width = problem.filter_width;
  const int height = problem.filter_height;
  for_each_region(images, scratch, division, [&](const Region& region, Arena arena) {
    const Filter row{arena.in_order(weights, width, problem.is_flipped), width, 1,
                     filter_tiles<SharingWeights>};
    const Filter column{arena.in_order(weights + width, height, problem.is_flipped), 1, height,
                        loop_for_height(height)};
    Source source(images, region, band_rows, division.is_prefetched != 0, arena);
    // Rows come a band at a time, so the ring runs ahead of what the columns need.
    const int lead = round_up(height - 1, band_rows);
    Ring filtered;
    filtered.reserve(arena, lead + band_rows, region.width);
    const auto filter_rows = [&] {
      float* band[band_rows];
      for (float*& room : band) filtered.push(room = filtered.recycle());
      source.advance(band_rows);
      source.filter_into(band, row, false);
    };
    for (int y = 0; y < lead; y += band_rows) filter_rows();
    write_bands(images, region, arena, [&](float* const* band, bool is_streamed) {
      filter_rows();
      filter_band({filtered.rows(), band, greater(region.width, lanes), is_streamed, {}}, column);
    });
  });
}
