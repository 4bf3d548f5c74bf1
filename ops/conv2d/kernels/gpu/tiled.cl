// Direct and separable convolution, for any filter, in pieces of up to PIECE x PIECE taps.
//
// A thread sums ROWS outputs of one column. Neighbouring threads then touch neighbouring elements,
// in the image and in shared memory, so no pitch or alignment is slower than another.
#include "staging.h"

#define RUN (separable && PIECE > 9 ? 9 : PIECE)  // The most taps that are unrolled.
#define TAPS_PITCH (PIECE + 3)                    // Whole 16-byte words.

// Adds `lines` lines of `count` taps. Each pixel is read once, for all the sums that need it.
FOLDED void add_runs(float* sums, IN_SHARED const float* pixels, int stride,
                     IN_SHARED const float* taps, int lines, int count) {
#pragma unroll 1
  for (int line = 0; line < lines; ++line) {
    float weights[RUN];
#pragma unroll
    for (int tap = 0; tap < RUN; ++tap) weights[tap] = taps[line * TAPS_PITCH + tap];
#pragma unroll
    for (int at = 0; at < ROWS + RUN - 1; ++at) {
      const float pixel = at < ROWS + count - 1 ? pixels[line + at * stride] : 0;
#pragma unroll
      for (int tap = 0; tap < RUN; ++tap) {
        if (tap < count && tap <= at && at - tap < ROWS) sums[at - tap] += weights[tap] * pixel;
      }
    }
  }
}

// Each count has code of its own. A loop over them would not do: compilers fold it into one body.
FOLDED void add_taps(float* sums, IN_SHARED const float* pixels, int stride,
                     IN_SHARED const float* taps, int lines, int count) {
#define ONE_CASE(n)                                                                          \
  case n:                                                                                    \
    if ((n) <= RUN) add_runs(sums, pixels + first * stride, stride, taps + first, lines, n); \
    break;
#define FOUR_CASES(n) ONE_CASE(n) ONE_CASE(n + 1) ONE_CASE(n + 2) ONE_CASE(n + 3)
#pragma unroll 1
  for (int first = 0; first < (RUN < PIECE ? count : 1); first += RUN) {
    switch (min(count - first, RUN)) {
      ONE_CASE(1) FOUR_CASES(2) FOUR_CASES(6) FOUR_CASES(10) FOUR_CASES(14)
    }
  }
}

// The taps of a piece whose corner in the filter is at `j`, `i`.
FOLDED void stage_taps(IN_SHARED float* taps, GLOBAL const float* weights, Problem p, int j, int i,
                       int height, int width) {
#if separable
#pragma unroll 1
  for (int at = THREAD; at < PIECE; at += THREADS) {
    if (at < width) taps[at] = weight_at(weights, p.filter_width, i + at, p.is_flipped);
    if (at < height) {
      taps[TAPS_PITCH + at] =
          weight_at(weights + p.filter_width, p.filter_height, j + at, p.is_flipped);
    }
  }
#else
#pragma unroll 1
  for (int at = THREAD; at < PIECE * PIECE; at += THREADS) {
    const int y = at / PIECE;
    const int x = at % PIECE;
    if (y < height && x < width) {
      taps[x * TAPS_PITCH + y] = weight_at(weights, p.filter_width * p.filter_height,
                                           (j + y) * p.filter_width + i + x, p.is_flipped);
    }
  }
#endif
}

// In place. Here a thread sums ROWS neighbours in a row, and neighbouring threads take other rows.
FOLDED void filter_rows(IN_SHARED float* staged, IN_SHARED const float* taps, int height,
                        int count) {
  enum { segments = TILE_WIDTH / ROWS, rows_at_once = THREADS / segments };
#pragma unroll 1
  for (int top = 0; top < height; top += rows_at_once) {
    const int y = top + THREAD % rows_at_once;
    IN_SHARED float* pixels = staged + y * STAGED_PITCH + THREAD / rows_at_once * ROWS;
    float sums[ROWS] = {0};
    if (y < height) add_taps(sums, pixels, 1, taps, 1, count);
    BARRIER();
#pragma unroll
    for (int at = 0; at < ROWS; ++at) {
      if (y < height) pixels[at] = sums[at];
    }
  }
  BARRIER();
}

FOLDED void store_column(GLOBAL void* out, long offset, int pitch, const float* sums, int count,
                         int is_byte) {
  pitch = afresh(pitch);
  GLOBAL char* place = (GLOBAL char*)out + bytes_in(offset, is_byte);
#pragma unroll
  for (int at = 0; at < ROWS; ++at) {
    if (at < count) store_element(rows_below(place, at, pitch, is_byte), sums[at], is_byte);
  }
}

KERNEL(THREADS)
void convolve(GLOBAL void* __restrict__ out, GLOBAL const void* __restrict__ image,
              GLOBAL const float* __restrict__ weights, Problem p, float fill) {
  SHARED float staged[STAGED_HEIGHT * STAGED_PITCH];
  SHARED float taps[(separable ? 2 : PIECE) * TAPS_PITCH];
  SHARED int rows[TABLED_ROWS];
  const Corner corner = corner_of(p, BLOCK, TILE_WIDTH, TILE_HEIGHT);
  const int x = THREAD % TILE_WIDTH;
  const int y = THREAD / TILE_WIDTH * ROWS;

  float sums[ROWS] = {0};
  for (int j = 0; j < p.filter_height; j += PIECE) {
    for (int i = 0; i < p.filter_width; i += PIECE) {
      const int height = min(PIECE, p.filter_height - j);
      const int width = min(PIECE, p.filter_width - i);
      const Region region = {corner.plane, corner.y + j - p.top, corner.x + i - p.left,
                             TILE_HEIGHT + height - 1, TILE_WIDTH + width - 1};
      stage(staged, image, p, fill, region, rows);
      stage_taps(taps, weights, p, j, i, height, width);
      FINISH_COPIES();
      BARRIER();
      IN_SHARED const float* column = staged + y * STAGED_PITCH + x;
#if separable
      filter_rows(staged, taps, region.height, width);
      add_taps(sums, column, STAGED_PITCH, taps + TAPS_PITCH, 1, height);
#else
      add_taps(sums, column, STAGED_PITCH, taps, width, height);
#endif
    }
  }

  const int count = corner.x + x < p.width ? p.height - corner.y - y : 0;
  const long offset = corner.plane * p.out_plane + (corner.y + y) * p.out_pitch + corner.x + x;
  if (p.writes_bytes) {
    store_column(out, offset, (int)p.out_pitch, sums, count, 1);
  } else if (count >= ROWS) {
    store_column(out, offset, (int)p.out_pitch, sums, ROWS, 0);
  } else {
    store_column(out, offset, (int)p.out_pitch, sums, count, 0);
  }
}
