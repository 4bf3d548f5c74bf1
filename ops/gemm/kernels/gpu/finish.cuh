// From a block's sums in shared memory to C: over its slices of K, over its cluster, and, in a
// second launch, over clusters. The order is fixed, so results are the same in every run.
#pragma once

#include "cluster.cuh"
#include "merge.h"
#include "task.cuh"

// Adds `Slices` arrays of `Size`, which lie end to end, into the first. Both ends are barriers.
template <int Threads, int Size, int Slices>
void fold(float* sums) {
  synchronize<Threads>();
  if constexpr (Slices > 1) {
    constexpr int radix = Slices <= 32 ? Slices : 16;
    constexpr int kept = Size * (Slices / radix);
#pragma unroll 1
    for (int at = threadIdx.x; at < kept; at += Threads) {
      float halves[2] = {sums[at], sums[at + kept]};
#pragma unroll
      for (int part = 2; part < radix; ++part) halves[part % 2] += sums[at + part * kept];
      sums[at] = halves[0] + halves[1];
    }
    fold<Threads, Size, Slices / radix>(sums);
  }
}

// Slice s has the sum for x and y at sums[s * Size + x * XStep + y * YStep]. One of the steps is 1.
//
// A thread keeps to one column of C, and neighbours write neighbours. Make this while the first
// loads are on their way, if there are registers to spare.
template <int Threads, int XStep, int YStep, int Size, int Slices>
class Finisher {
  static_assert(Threads % TILE_X == 0 && Threads % TILE_Y == 0);
  static constexpr int lines = YStep == 1 ? TILE_X : TILE_Y;

 public:
  Finisher(const Task& task, const Division& d, const Output& output)
      : share_(share_in_cluster<lines>()) {
    const bool is_swapped = d.is_swapped != 0;
    const Range xs = (YStep == 1 ? share_ : Range{0, TILE_X}).below(task.x.lines);
    const Range ys = (YStep == 1 ? Range{0, TILE_Y} : share_).below(task.y.lines);
    const int x = is_swapped ? threadIdx.x % TILE_X : xs.first + threadIdx.x / TILE_Y;
    const int y = is_swapped ? ys.first + threadIdx.x / TILE_X : threadIdx.x % TILE_Y;
    const int pass = is_swapped ? Threads / TILE_X : Threads / TILE_Y;
    const unsigned rows_left = is_swapped ? ys.end - y : xs.end - x;
    count_ = xs.has(x) && ys.has(y) ? (rows_left + pass - 1) >> (__ffs(pass) - 1) : 0;
    from_ = x * XStep + y * YStep;
    from_step_ = pass * (is_swapped ? YStep : XStep);

    const unsigned row = is_swapped ? task.corner.y + y : task.corner.x + x;
    const unsigned column = is_swapped ? task.corner.x + x : task.corner.y + y;
    const bool is_partial = gridDim.z > 1;
    const unsigned pitch = is_partial ? columns_of(d) : d.c_pitch;
    to_ = is_partial ? partial_of(output, d, task.corner.item, blockIdx.z, gridDim.z)
                     : matrix_of(output, d, task.corner.item);
    to_ += product(row, pitch) + column;
    to_step_ = product(pass, pitch);
    bias_ = count_ > 0 ? bias_at(output, column) : 0;
    // Or the compiler would put all this off until it is needed.
    asm volatile("" : "+l"(to_), "+l"(to_step_), "+r"(from_), "+r"(from_step_), "+r"(count_));
  }

  void finish(float* sums, const Output& output) const {
    fold<Threads, Size, Slices>(sums);
    add_over_cluster<Threads, lines, max_of(XStep, YStep)>(sums, share_);
    if (gridDim.z > 1) {
      for_each(sums, [](float* to, float sum) { *to = sum; });
    } else {
      for_each(sums, [&](float* to, float sum) { set_element(output, to, sum, bias_); });
    }
    leave_cluster();
  }

 private:
  void for_each(const float* sums, auto write) const {
    constexpr int most = (TILE_X * TILE_Y + Threads - 1) / Threads;
    float* to = to_;
    __builtin_assume(__isGlobal(to));
#pragma unroll(most > 4 ? 4 : 1)
    for (int at = 0; at < min(count_, most); ++at, to += to_step_) {
      write(to, sums[from_ + at * from_step_]);
    }
  }

  Range share_;
  int count_;
  int from_, from_step_;
  float* to_;
  long to_step_;
  float bias_;
};
