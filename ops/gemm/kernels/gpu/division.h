// How the recipe divides a product among a GPU's blocks, and what becomes of a finished sum. It is
// CUDA and OpenCL C.
//
// Kernels call a tile's sides x and y. x runs along C's rows, or along its columns if the recipe
// swaps the operands, so that a tile with a long and a short side serves both kinds of thin shape.
// Most products take a few microseconds, in which every instruction before the first load shows, so
// the recipe works out all that it can.
#ifndef GEMM_DIVISION_H
#define GEMM_DIVISION_H

#include "../problem.h"

#ifdef __OPENCL_VERSION__
#define GLOBAL __global
#else
#define GLOBAL
#endif

// A or B as a side of the tiles. One of the last two strides is 1.
typedef struct {
  long batch_stride;
  unsigned line_stride, k_stride;
  unsigned lines, tiles;
} Side;

typedef struct {
  unsigned multiplier, shift;
} Divisor;

typedef struct {
  Side x, y;
  long c_batch_stride;
  unsigned c_pitch;
  unsigned is_swapped;
  unsigned k, chunk;  // The share of it for each block.
  Divisor tiles_x, tiles_y;
} Division;

static inline long product(unsigned a, unsigned b) { return (long)a * b; }

// For a dividend below 2^31.
static inline unsigned quotient(unsigned dividend, Divisor by) {
  return (unsigned long)product(dividend, by.multiplier) >> by.shift;
}

static inline unsigned columns_of(Division d) { return d.is_swapped ? d.x.lines : d.y.lines; }

// The matrix of the batch, and the first line of either side.
typedef struct {
  unsigned item, x, y;
} Corner;

static inline Corner corner_of(unsigned block, Division d) {
  const unsigned strip = quotient(block, d.tiles_y);
  const unsigned item = quotient(strip, d.tiles_x);
  unsigned x = strip - item * d.x.tiles;
  unsigned y = block - strip * d.y.tiles;
  if (TILE_X * TILE_Y > 4096) {  // In bands, so that a wave shares lines in the cache.
    const unsigned band = 8;
    const unsigned within = x % band * d.y.tiles + y;
    const unsigned first = x / band * band;
    const unsigned width = min(band, d.x.tiles - first);
    x = first + within % width;
    y = within / width;
  }
  const Corner corner = {item, x * TILE_X, y * TILE_Y};
  return corner;
}

static inline long offset_in(Side side, unsigned item, unsigned line, unsigned k) {
  return item * side.batch_stride + product(line, side.line_stride) + product(k, side.k_stride);
}

typedef struct {
  GLOBAL float* c;
  GLOBAL float* c_added;  // In place of `c`, if its contents count.
  GLOBAL const float* bias;
  GLOBAL float*
      partials;  // If K is in parts that `merge` adds up: by matrix, part, row and column.
  Scalars with;
} Output;

static inline GLOBAL float* matrix_of(Output output, Division d, unsigned item) {
  return (output.c ? output.c : output.c_added) + item * d.c_batch_stride;
}

// Only small products are in parts, so 32 bits will do.
static inline GLOBAL float* partial_of(Output output, Division d, unsigned item, unsigned part,
                                       unsigned parts) {
  return output.partials + (item * parts + part) * d.x.lines * d.y.lines;
}

static inline float bias_at(Output output, unsigned column) {
  return output.bias ? output.bias[column] : 0;
}

// It clamps by comparing, and not by min and max, so that NaN stays.
static inline void set_element(Output output, GLOBAL float* to, float sum, float bias) {
  const Scalars with = output.with;
  const float value = fma(with.alpha, sum, output.c_added ? fma(with.beta, *to, bias) : bias);
  *to = value < with.low ? with.low : value > with.high ? with.high : value;
}

#endif
