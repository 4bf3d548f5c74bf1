// Copies the pixels that a tile needs for one piece of the filter into shared memory.
#ifndef CONV2D_STAGING_H
#define CONV2D_STAGING_H

#include "output.h"

#define TILE_HEIGHT (THREADS / TILE_WIDTH * ROWS)
#define HALO (PIECE - 1)
#define STAGED_HEIGHT (TILE_HEIGHT + HALO)
#define STAGED_PITCH (TILE_WIDTH + HALO + 1)  // Odd, so that a column lies in all the banks.
#define PASSES(columns) ((STAGED_HEIGHT * (columns) + THREADS - 1) / THREADS)
#define TABLED_ROWS \
  (STAGED_HEIGHT + THREADS / (HALO < TILE_WIDTH ? HALO : TILE_WIDTH))  // A last pass may overshoot.

// In the image, whose edges it may cross.
typedef struct {
  int plane, y, x;
  int height, width;
} Region;

// This thread's share of `columns` columns from `first`. With no `rows` to say which of the image's
// each is, the region must be within the image.
FOLDED void fetch_strip(float* pixels, IN_SHARED float* staged, GLOBAL const void* image, Problem p,
                        float fill, Region region, IN_SHARED const int* rows, int first,
                        int columns, int is_inside, int is_byte) {
  const int thread = afresh(THREAD);
  const int x = first + thread % columns;
  const int top = thread / columns;
  const int column = is_inside ? region.x + x : index_within(region.x + x, p.image_width, p.border);
  const int pitch = afresh((int)p.image_pitch);
  const long start = region.plane * p.image_plane +
                     (is_inside ? (long)(region.y + top) * pitch + column : max(column, 0));
  IN_SHARED float* slot = staged + top * STAGED_PITCH + x;
  GLOBAL const char* origin = (GLOBAL const char*)image + bytes_in(start, is_byte);
#pragma unroll
  for (int pass = 0; pass < PASSES(TILE_WIDTH); ++pass) {
    const int below = pass * (THREADS / columns);
    const int y = top + below;
    if (pass >= PASSES(columns)) continue;
    const int row = is_inside ? below : rows[y];
    const int is_wanted = (first == 0 || x < region.width) &&
                          (below + THREADS / columns <= TILE_HEIGHT || y < region.height);
    const int is_read = is_wanted && (is_inside || (row | column) >= 0);
    GLOBAL const char* place = rows_below(origin, max(row, 0), pitch, is_byte);
    if (HAS_ASYNC_COPY && !is_byte) {
      COPY_ASYNC(slot, 4 * below * STAGED_PITCH, place, is_read);
      if (is_wanted && !is_read) slot[below * STAGED_PITCH] = fill;
    } else if (is_inside) {
      pixels[pass] = is_read ? element_at(place, 0, is_byte) : fill;
    } else {  // A branch around the load would make each wait for the last.
      const float pixel = element_at(place, 0, is_byte);
      pixels[pass] = is_read ? pixel : fill;
    }
  }
}

FOLDED void place_strip(IN_SHARED float* staged, const float* pixels, int first, int columns) {
#pragma unroll
  for (int pass = 0; pass < PASSES(TILE_WIDTH); ++pass) {
    const int y = THREAD / columns + pass * (THREADS / columns);
    if (pass < PASSES(columns) && (pass < PASSES(columns) - 1 || y < STAGED_HEIGHT)) {
      staged[y * STAGED_PITCH + first + THREAD % columns] = pixels[pass];
    }
  }
}

// Every load is under way before the first is waited for.
FOLDED void stage_as(IN_SHARED float* staged, GLOBAL const void* image, Problem p, float fill,
                     Region region, IN_SHARED const int* rows, int is_inside, int is_byte) {
  float body[PASSES(TILE_WIDTH)];
  float halo[PASSES(HALO)];
  fetch_strip(body, staged, image, p, fill, region, rows, 0, TILE_WIDTH, is_inside, is_byte);
  fetch_strip(halo, staged, image, p, fill, region, rows, TILE_WIDTH, HALO, is_inside, is_byte);
  if (HAS_ASYNC_COPY && !is_byte) return;
  place_strip(staged, body, 0, TILE_WIDTH);
  place_strip(staged, halo, TILE_WIDTH, HALO);
}

// `rows` is scratch. FINISH_COPIES and a barrier must follow.
FOLDED void stage(IN_SHARED float* staged, GLOBAL const void* image, Problem p, float fill,
                  Region region, IN_SHARED int* rows) {
  const int is_inside = region.y >= 0 && region.y + region.height <= p.image_height &&
                        region.x >= 0 && region.x + region.width <= p.image_width;
  if (!is_inside) {
#pragma unroll 1
    for (int y = THREAD; y < TABLED_ROWS; y += THREADS) {
      rows[y] = index_within(region.y + y, p.image_height, p.border);
    }
  }
  BARRIER();  // It also ends the use of what was staged before.
  if (is_inside && p.reads_bytes) stage_as(staged, image, p, fill, region, rows, 1, 1);
  if (is_inside && !p.reads_bytes) stage_as(staged, image, p, fill, region, rows, 1, 0);
  if (!is_inside && p.reads_bytes) stage_as(staged, image, p, fill, region, rows, 0, 1);
  if (!is_inside && !p.reads_bytes) stage_as(staged, image, p, fill, region, rows, 0, 0);
}

#endif
