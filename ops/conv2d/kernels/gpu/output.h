// Where a tile of the output lies, and how a sum is stored there.
#ifndef CONV2D_OUTPUT_H
#define CONV2D_OUTPUT_H

#include "../problem.h"
#include "dialect.h"

typedef struct {
  int plane, y, x;
} Corner;

// Tiles are numbered in one row-major line, which no grid is too short for.
FOLDED Corner corner_of(Problem p, unsigned tile, int tile_width, int tile_height) {
  const unsigned across = (unsigned)(p.width + tile_width - 1) / tile_width;
  const unsigned down = (unsigned)(p.height + tile_height - 1) / tile_height;
  const Corner corner = {(int)(tile / across / down), (int)(tile / across % down) * tile_height,
                         (int)(tile % across) * tile_width};
  return corner;
}

FOLDED long bytes_in(long elements, int is_byte) { return is_byte ? elements : 4 * elements; }

// With a 32-bit pitch this can be one instruction.
FOLDED GLOBAL char* rows_below(GLOBAL const char* place, int rows, int pitch, int is_byte) {
  return (GLOBAL char*)place + (long)pitch * (is_byte ? rows : 4 * rows);
}

// Hides that a value is the same in each turn of a loop. Otherwise the compiler works out all the
// addresses that follow from it beforehand, and has too few registers to keep them.
FOLDED int afresh(int value) {
#if defined(__CUDACC__) || defined(__NV_CL_C_VERSION)
  asm volatile("" : "+r"(value));
#endif
  return value;
}

FOLDED void store_element(GLOBAL char* place, float sum, int is_byte) {
  if (is_byte) {
    *(GLOBAL unsigned char*)place = SATURATED(sum);
  } else {
    *(GLOBAL float*)place = sum;
  }
}

#endif
