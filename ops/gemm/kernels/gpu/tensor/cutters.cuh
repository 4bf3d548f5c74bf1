// The warpgroup of tensor.cu that cuts y into pieces, in the layout that wgmma reads.
#pragma once

#include "workspace.cuh"

constexpr int eights = 4 * TILE_Y / cutters;  // Of a step's k, for each of the cutters.

template <class L>
void read_y(L /*lie*/, const float* stage, int eight, Floats<4> (&fours)[2]) {
#pragma unroll
  for (int at = 0; at < 2; ++at) {
    const int k = 8 * eight + 4 * at;
    if constexpr (L::is_k_major) {
      fours[at] = *reinterpret_cast<const Floats<4>*>(stage + k);
    } else {
#pragma unroll
      for (int i = 0; i < 4; ++i) fours[at].values[i] = stage[(k + i) * FeedY::pitch];
    }
  }
}

inline void cut_eight(const Floats<4> (&fours)[2], uint4* to) {
  unsigned words[pieces][4];
  Knife knife;
#pragma unroll
  for (int at = 0; at < 4; ++at) {
    const float* pair = fours[at / 2].values + at % 2 * 2;
    knife.cut({pair[0], pair[1]}, words, at);
  }
  if (knife.has_lost_bits()) words[low][0] = ~0U;  // NaNs, which reach the multipliers' sums.
#pragma unroll
  for (int piece = 0; piece < pieces; ++piece) {
    to[piece * depth / 8 * TILE_Y] = {words[piece][0], words[piece][1], words[piece][2],
                                      words[piece][3]};
  }
}

inline void cut_y(const Task& task, int steps, Workspace& space) {
  const unsigned thread = threadIdx.x - multipliers;
  const int line = thread % TILE_Y;
  const int first = thread / TILE_Y * eights;
  FeedY feed(task.y, task.depth, thread);
  feed.with_lie([&]<class L>(L lie) {
    const int start =
        L::is_k_major ? line * y_line_pitch + 8 * first : 8 * first * FeedY::pitch + line;
    prime(feed, lie, space.y, steps);
    int spent = STAGES - 1;
#pragma unroll 1
    for (int step = 0, slot = 0; step < steps; ++step, slot = next_of<slots>(slot)) {
      wait_for_copies<STAGES - 2>();
      const bool is_fresh = step < slots;
      wait_at(is_fresh ? cutters_barrier : emptied_barrier(slot),
              cutters + (is_fresh ? 0 : multipliers));
      // The products keep shared memory busy, so reading runs ahead of cutting.
      const float* stage = space.y[next_of<STAGES>(spent)] + start;
      Floats<4> fours[eights][2];
      read_y(lie, stage, 0, fours[0]);
#pragma unroll
      for (int eight = 0; eight < eights; ++eight) {
        if (eight + 1 < eights) read_y(lie, stage, eight + 1, fours[eight + 1]);
        if (eight + 1 == eights) feed.fetch(lie, space.y[spent]);
        cut_eight(fours[eight], &space.cut_y[slot][0][first + eight][line]);
      }
      close_batch_of_copies();
      spent = next_of<STAGES>(spent);
      // The multipliers reuse all the memory after the last step, so no copy may land later.
      if (step == steps - 1) wait_for_copies<0>();
      asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#pragma unroll
      for (int group = 0; group < groups; ++group)
        arrive_at(filled_barrier(slot, group), cutters + 128);
    }
  });
}
