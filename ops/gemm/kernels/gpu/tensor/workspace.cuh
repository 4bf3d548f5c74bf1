// What the warpgroups of tensor.cu share: their memory, and their barriers.
#pragma once

#include "../feed.cuh"
#include "pieces.cuh"

constexpr int depth = 32;
constexpr int groups = TILE_X / 64;
constexpr int multipliers = 128 * groups;  // They come first in the block.
constexpr int cutters = 128;
constexpr int slots = groups + 1;  // Steps of y that are kept cut.

// The pitches keep each side's reads from meeting a bank twice.
constexpr int x_line_pitch = depth + 8;
constexpr int y_line_pitch = depth + 4;
using FeedX = Feed<64, depth, 128, x_line_pitch>;
using FeedY = Feed<TILE_Y, depth, cutters, y_line_pitch>;

struct Workspace {
  uint4 cut_y[slots][pieces][depth / 8][TILE_Y];
  float x[groups][STAGES][FeedX::floats];
  float y[STAGES][FeedY::floats];
};
static_assert(sizeof(Workspace) == SHARED_BYTES);

// Named barriers. 0 is the multipliers' own.
constexpr int cutters_barrier = 1;
inline int emptied_barrier(int slot) { return 2 + slot; }
inline int filled_barrier(int slot, int group) { return 2 + slots + slot * groups + group; }
inline void wait_at(int barrier, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}
inline void arrive_at(int barrier, int threads) {
  asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

// Starts the copies for all the stages but one.
template <int Floats>
void prime(auto& feed, auto lie, float (&stages)[STAGES][Floats], int steps) {
#pragma unroll 1
  for (int stage = 0; stage < STAGES - 1; ++stage) {
    if (stage < steps) feed.fetch(lie, stages[stage]);
    close_batch_of_copies();
  }
}
