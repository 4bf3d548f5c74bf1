// How the work is to be done. The recipe works it out at prepare time, so a launch pays nothing.
#pragma once

#include "../problem.h"
#include "arithmetic.hpp"

struct Division {
  int threads;
  int slices;  // Of K. Each has sums of its own, which are added at the end.
  // A block of K is part of one tap, or several whole ones. There are `blocks` in all.
  int block_depth, block_taps, blocks;
  int block_rows, block_panels;
  int strip_tiles;   // How far across the first rows go at once, while B is still on its way.
  int waiting_rows;  // Whose sums a room can hold until they are requantised.
};

struct Method {
  int dot_columns;       // At the right of C: all, none, or those after the last whole vector.
  int flatness;          // See `tile_width`.
  int packs_a, packs_b;  // Even where they could be read in place.
  int prefetches_b, prefetches_c;
  int is_one_piece;  // So small that it skips the nest.
  int is_brief;      // See brief.hpp.
  int is_streamed;   // See streamed.hpp.
  int is_turned;     // See turned.hpp.

  // Only the nest takes dot products.
  bool takes_one_piece() const { return is_one_piece != 0 && dot_columns == 0; }
  bool takes_brief_tiles() const { return is_brief != 0 && dot_columns == 0; }
};

// The parts of a thread's scratch, in cache lines.
struct Room {
  int table_size, terms_size, zeros_size, a_size, b_size, sums_size;

  long terms_at() const { return table_size * line_bytes; }
  long zeros_at() const { return terms_at() + terms_size * line_bytes; }
  long a_at() const { return zeros_at() + zeros_size * line_bytes; }
  long b_at() const { return a_at() + a_size * line_bytes; }
  long sums_at() const { return b_at() + b_size * line_bytes; }
  long room_bytes() const { return sums_at() + sums_size * line_bytes; }
};

struct Plan : Division, Method, Room {};

// A block of K.
struct Block {
  long first_tap, taps;
  long start, depth;  // In each tap.

  long words() const { return ceil_div(depth, word_depth); }
  long tap_bytes() const { return round_up(words(), lanes) * word_bytes; }  // In a packed line.
  // An odd number of vectors, so that lines fall in different sets of a cache.
  long line_pitch() const { return taps * tap_bytes() | vector_bytes; }
};

INLINED Block block_at(long index, const Problem& p, const Plan& plan) {
  if (p.taps == 1) {
    const long start = index * plan.block_depth;
    return {0, 1, start, lesser(plan.block_depth, p.k - start)};
  }
  const long pieces = greater(1, ceil_div(p.k, plan.block_depth));
  const long tap = index / pieces * plan.block_taps;
  const long start = index % pieces * plan.block_depth;
  return {tap, lesser(plan.block_taps, p.taps - tap), start, lesser(plan.block_depth, p.k - start)};
}

// Part of the work. Each range leaves out its end.
struct Region {
  long item, top, bottom, left, right, first_block, last_block;
};
