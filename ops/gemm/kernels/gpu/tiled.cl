// The register-tiled product for OpenCL. A thread keeps SPAN by SPAN sums, and reads the next step
// of K into registers while it multiplies this one. If there are more threads than the tile needs,
// they form slices, each of which takes a share of every step.
#include "merge.h"

#define THREADS_X (TILE_X / SPAN)
#define THREADS_Y (TILE_Y / SPAN)
#define SLICES (THREADS / (THREADS_X * THREADS_Y))
#define PITCH_X (TILE_X + 4)
#define PITCH_Y (TILE_Y + 4)
#define STAGE (DEPTH * (PITCH_X + PITCH_Y))
#define FOLDING (SLICES > 1 ? SLICES * TILE_X * TILE_Y : 0)
#define INLINE static inline __attribute__((always_inline))

// A thread's elements in a step of one side. Neighbouring threads read neighbours.
typedef struct {
  __global const float* from;
  long between, advance;  // From one element to the next, and from step to step.
  int to, to_between;
  int lines_left, line_between;
  int depth_left, k_between;
} Reader;

INLINE Reader reader_of(__global const float* data, Side side, unsigned item, unsigned first_line,
                        unsigned first_k, int depth, int tile) {
  const bool is_k_major = side.k_stride == 1;
  const int line = is_k_major ? THREAD / DEPTH : THREAD % tile;
  const int k = is_k_major ? THREAD % DEPTH : THREAD / tile;
  const int line_between = is_k_major ? THREADS / DEPTH : 0;
  const int k_between = is_k_major ? 0 : THREADS / tile;
  const Reader reader = {.from = data + offset_in(side, item, first_line + line, first_k + k),
                         .between = offset_in(side, 0, line_between, k_between),
                         .advance = product(DEPTH, side.k_stride),
                         .to = k * (tile + 4) + line,
                         .to_between = k_between * (tile + 4) + line_between,
                         .lines_left = side.lines - first_line - line,
                         .line_between = line_between,
                         .depth_left = depth - k,
                         .k_between = k_between};
  return reader;
}

INLINE void read_step(Reader* reader, float* values, int count) {
#pragma unroll
  for (int at = 0; at < count; ++at) {
    const bool is_there = at * reader->line_between < reader->lines_left &&
                          at * reader->k_between < reader->depth_left;
    values[at] = is_there ? reader->from[at * reader->between] : 0;
  }
  reader->from += reader->advance;
  reader->depth_left -= DEPTH;
}

INLINE void stage_step(const Reader* reader, const float* values, int count, __local float* stage) {
#pragma unroll
  for (int at = 0; at < count; ++at) stage[reader->to + at * reader->to_between] = values[at];
}

// A thread's lines come in fours, between which lie those of the other threads.
INLINE int line_of(int first, int at, int others) { return 4 * (first + at / 4 * others) + at % 4; }

INLINE void read_fours(float* values, __local const float4* first, int others) {
#pragma unroll
  for (int at = 0; at < SPAN / 4; ++at) vstore4(first[at * others], at, values);
}

INLINE void write_sum(Output output, Division d, Corner corner, unsigned x, unsigned y, float sum) {
  if (corner.x + x >= d.x.lines || corner.y + y >= d.y.lines) return;
  const unsigned row = d.is_swapped ? corner.y + y : corner.x + x;
  const unsigned column = d.is_swapped ? corner.x + x : corner.y + y;
  if (get_num_groups(2) > 1) {
    partial_of(output, d, corner.item, get_group_id(2),
               get_num_groups(2))[row * columns_of(d) + column] = sum;
  } else {
    set_element(output, matrix_of(output, d, corner.item) + product(row, d.c_pitch) + column, sum,
                bias_at(output, column));
  }
}

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void multiply(
    Division d, __global const float* a, __global const float* given_b,
    __global const float* weights, __global float* c, __global float* c_added,
    __global const float* bias, __global float* partials, Scalars with) {
  enum { count_x = TILE_X * DEPTH / THREADS, count_y = TILE_Y * DEPTH / THREADS };
  __local float4 fours[(2 * STAGE > FOLDING ? 2 * STAGE : FOLDING) / 4];
  __local float* memory = (__local float*)fours;
  __global const float* b = given_b ? given_b : weights;
  const Corner corner = corner_of(get_group_id(0), d);
  const unsigned first_k = min((unsigned)get_group_id(2) * d.chunk, d.k);
  const int depth = min(d.chunk, d.k - first_k);
  Reader xs = reader_of(d.is_swapped ? b : a, d.x, corner.item, corner.x, first_k, depth, TILE_X);
  Reader ys = reader_of(d.is_swapped ? a : b, d.y, corner.item, corner.y, first_k, depth, TILE_Y);
  float next_x[count_x];
  float next_y[count_y];
  read_step(&xs, next_x, count_x);
  read_step(&ys, next_y, count_y);

  const int x = THREAD / THREADS_Y % THREADS_X;
  const int y = THREAD % THREADS_Y;
  const int slice = SLICES == 1 ? 0 : THREAD / (THREADS_X * THREADS_Y);
  float sums[SPAN][SPAN] = {{0}};
#pragma unroll 1
  for (int done = 0, stage = 0; done < depth; done += DEPTH, stage = STAGE - stage) {
    stage_step(&xs, next_x, count_x, memory + stage);
    stage_step(&ys, next_y, count_y, memory + stage + DEPTH * PITCH_X);
    BARRIER();
    read_step(&xs, next_x, count_x);
    read_step(&ys, next_y, count_y);
    __local const float4* of_x = fours + (stage + slice * PITCH_X) / 4 + x;
    __local const float4* of_y = fours + (stage + DEPTH * PITCH_X + slice * PITCH_Y) / 4 + y;
#pragma unroll
    for (int k = 0; k < DEPTH; k += SLICES) {
      float column[SPAN];
      float row[SPAN];
      read_fours(column, of_x + k * PITCH_X / 4, THREADS_X);
      read_fours(row, of_y + k * PITCH_Y / 4, THREADS_Y);
#pragma unroll
      for (int at = 0; at < SPAN * SPAN; ++at) {
        sums[at / SPAN][at % SPAN] += column[at / SPAN] * row[at % SPAN];
      }
    }
  }

  const Output output = {c, c_added, bias, partials, with};
  if (SLICES > 1) BARRIER();
#pragma unroll
  for (int at = 0; at < SPAN * SPAN; ++at) {
    const int i = line_of(x, at / SPAN, THREADS_X);
    const int j = line_of(y, at % SPAN, THREADS_Y);
    if (SLICES == 1) {
      write_sum(output, d, corner, i, j, sums[at / SPAN][at % SPAN]);
    } else {
      memory[(slice * TILE_X + i) * TILE_Y + j] = sums[at / SPAN][at % SPAN];
    }
  }
  if (SLICES == 1) return;
  BARRIER();
  for (int at = THREAD; at < TILE_X * TILE_Y; at += THREADS) {
    float sum = 0;
#pragma unroll
    for (int part = 0; part < SLICES; ++part) sum += memory[part * TILE_X * TILE_Y + at];
    write_sum(output, d, corner, at / TILE_Y, at % TILE_Y, sum);
  }
}
