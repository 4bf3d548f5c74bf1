// Divides the output into strips and among threads, and writes it a band of rows at a time.
#pragma once

#include "source.hpp"
#include "threads.hpp"

// Has `make(rows, is_streamed)` make each band of a region: in the output itself, if that can be.
template <class Make>
void write_bands(const Images& images, const Region& region, Arena& arena, const Make& make) {
  float* spare = arena.take(band_rows, region.width);
  const int pitch = Arena::pitch_for(region.width);
  // A tile can stream only if all its rows are aligned alike.
  const bool is_direct = images.writes_bytes == 0 && region.width >= lanes &&
                         (!images.is_streamed || images.out_pitch % line_floats == 0);
  for (int top = 0; top < region.height; top += band_rows) {
    const int wanted = lesser(band_rows, region.height - top);
    const long offset = images.out_row(region.plane, region.y + top) + region.x;
    float* rows[band_rows];
    for (int y = 0; y < band_rows; ++y) {
      rows[y] = is_direct && y < wanted
                    ? static_cast<float*>(images.out) + offset + y * images.out_pitch
                    : spare + y * pitch;
    }
    make(rows, images.is_streamed && is_direct && wanted == band_rows);
    for (int y = 0; y < wanted && !is_direct; ++y) {
      write_outputs(images, offset + y * images.out_pitch, rows[y], region.width);
    }
  }
}

// How the recipe divides a launch.
struct Division {
  int threads;
  int strip_width;
  int scratch_floats;  // For each thread.
  int is_prefetched, is_streamed;
};

// Gives each thread an even run of all the strips' bands, and calls `work(region, arena)` for them.
template <class Work>
void for_each_region(const Images& images, float* scratch, Division division, const Work& work) {
  const long bands = ceil_div(images.height, band_rows);
  const long strips = ceil_div(images.width, division.strip_width);
  const long all = images.planes * strips * bands;
  on_threads(division.threads, [&](int thread, int given) {
    const long end = all * (thread + 1) / given;
    for (long next = all * thread / given; next < end;) {
      const long strip = next / bands;
      const long count = lesser(end, (strip + 1) * bands) - next;
      const int x = int(strip % strips) * division.strip_width;
      const int y = int(next % bands) * band_rows;
      work(Region{int(strip / strips), x, y, lesser(division.strip_width, images.width - x),
                  lesser(int(count) * band_rows, images.height - y)},
           Arena(scratch + long{thread} * division.scratch_floats));
      next += count;
    }
    if (images.is_streamed) finish_streaming();
  });
}
