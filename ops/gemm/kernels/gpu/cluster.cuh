// Adds up the sums of a cluster's blocks, through each other's shared memory.
#pragma once

#include "basics.cuh"

struct Range {
  int first, end;

  bool has(int at) const { return at >= first && at < end; }
  Range below(int limit) const { return {first, min(end, limit)}; }
};

#if __CUDA_ARCH__ >= 900

// Each block totals a share of the sums' lines.
template <int Lines>
Range share_in_cluster() {
  const int each = __float2int_ru(__fdividef(Lines - 0.5F, gridDim.y));
  return {min(each * static_cast<int>(blockIdx.y), Lines),
          min(each * static_cast<int>(blockIdx.y + 1), Lines)};
}

template <int Threads, int Lines, int Pitch>
void add_over_cluster(float* sums, Range share) {
  constexpr int width = Pitch % 4 == 0 ? 4 : 1;
  constexpr int passes = ((Lines + 1) / 2 * Pitch / width + Threads - 1) / Threads;
  constexpr int together = passes <= 2 ? 8 : 2;  // Blocks whose reads are in flight at once.
  const int blocks = gridDim.y;
  if (blocks == 1) return;
  auto* own = reinterpret_cast<Floats<width>*>(sums + share.first * Pitch) + threadIdx.x;
  const int count = (share.end - share.first) * (Pitch / width) - threadIdx.x;
#if __CUDACC_VER_MAJOR__ >= 13  // The barrier's own fence covers all memory, and is far slower.
  asm volatile(
      "fence.release.sync_restrict::shared::cta.cluster; barrier.cluster.arrive.relaxed;" ::
          : "memory");
#else
  asm volatile("barrier.cluster.arrive;" ::: "memory");
#endif
  asm volatile("barrier.cluster.wait;" ::: "memory");

  Floats<width> totals[passes] = {};
#pragma unroll 1
  for (int first = 0; first < blocks; first += together) {
#pragma unroll
    for (int rank = first; rank < first + together; ++rank) {
      const auto* theirs = static_cast<const Floats<width>*>(__cluster_map_shared_rank(own, rank));
#pragma unroll
      for (int pass = 0; pass < passes; ++pass) {
        const bool is_there = rank < blocks && pass * Threads < count;
        const Floats<width> part = is_there ? theirs[pass * Threads] : Floats<width>{};
#pragma unroll
        for (int at = 0; at < width; ++at) totals[pass].values[at] += part.values[at];
      }
    }
  }
#pragma unroll
  for (int pass = 0; pass < passes; ++pass) {
    if (pass * Threads < count) own[pass * Threads] = totals[pass];
  }
  synchronize<Threads>();
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

// A block's memory goes when it does, and the others may still be reading it.
inline void leave_cluster() {
  if (gridDim.y > 1) asm volatile("barrier.cluster.wait;" ::: "memory");
}

#else

template <int Lines>
Range share_in_cluster() {
  return {0, Lines};
}
template <int Threads, int Lines, int Pitch>
void add_over_cluster(float* /*sums*/, Range /*share*/) {}
inline void leave_cluster() {}

#endif
