// Moves a tile between the image and the registers of the block that transforms it.
#pragma once

#include "output.h"
#include "tile_transform.cuh"

using Pixels = unsigned long long;  // A bit for each of a thread's.

// Of its rows, those above `height`.
static inline Pixels pixels_above(int height) {
  const int count = (height - phase_of_thread() + phases - 1) / phases;
  return count < 2 * held ? (Pixels{1} << count) - 1 : ~Pixels{0};
}

// A rectangle of the filter, or of a plane.
struct Area {
  int top, left;
  int height, width;

  Pixels pixels_of_thread() const { return column_of_thread() < width ? pixels_above(height) : 0; }
};

// Pixels beyond `area`, which no output needs, are zeros.
INLINED void load_tile(Point (&points)[held], const void* image, const Problem& p, float fill,
                       int plane, Area area) {
  const int pitch = afresh(p.image_pitch);
  const auto load = [&](long start, const auto& row_of) {
    const auto load_as = [&](auto is_byte) {
      const char* origin =
          static_cast<const char*>(image) + bytes_in(plane * p.image_plane + start, is_byte);
#pragma unroll
      for (int at = 0; at < 2 * held; ++at) {
        pixel(points, at) = element_at(rows_below(origin, row_of(at), pitch, is_byte), 0, is_byte);
      }
    };
    p.reads_bytes ? load_as(Constant<1>()) : load_as(Constant<0>());
  };
  if (area.height == TILE_HEIGHT && area.width == TILE_WIDTH && area.top >= 0 && area.left >= 0 &&
      area.top + TILE_HEIGHT <= p.image_height && area.left + TILE_WIDTH <= p.image_width) {
    load(long{area.top + phase_of_thread()} * pitch + area.left + column_of_thread(),
         [](int at) { return at * phases; });
    return;
  }

  // A warp's threads have the same 64 rows, so each looks up two. Every load is made, from the
  // first row or column if need be, since a branch would make each wait for the last.
  const auto look_up = [&](int at) {
    return index_within(area.top + phase_of_thread() + at * phases, p.image_height, p.border);
  };
  const int upper = look_up(threadIdx.x % 32);
  const int lower = look_up(threadIdx.x % 32 + held);
  const int column = index_within(area.left + column_of_thread(), p.image_width, p.border);
  load(max(column, 0),
       [&](int at) { return __shfl_sync(~0U, max(at < held ? upper : lower, 0), at % held); });
  const Pixels filled_rows =
      Pixels{__ballot_sync(~0U, lower < 0)} << held | __ballot_sync(~0U, upper < 0);
  const Pixels filled = column < 0 ? ~Pixels{0} : filled_rows;
  const Pixels needed = area.pixels_of_thread();
#pragma unroll
  for (int at = 0; at < 2 * held; ++at) {
    float& value = pixel(points, at);
    value = (needed >> at & 1) == 0 ? 0 : (filled >> at & 1) != 0 ? fill : value;
  }
}

INLINED void store_tile(void* out, Point (&points)[held], Pixels chosen, const Problem& p,
                        Corner corner) {
  const long start = afresh(corner.plane) * p.out_plane +
                     (corner.y + phase_of_thread()) * p.out_pitch + corner.x + column_of_thread();
  const auto store = [&](auto is_byte) {
    char* place = static_cast<char*>(out) + bytes_in(start, is_byte);

    const long step = bytes_in(phases * p.out_pitch, is_byte);
#pragma unroll
    for (int at = 0; at < 2 * held; ++at, place += step) {
      const unsigned half = chosen >> at / held * held;
      if ((half & 1U << at % held) != 0) store_element(place, pixel(points, at), is_byte);
    }
  };
  p.writes_bytes ? store(Constant<1>()) : store(Constant<0>());
}
