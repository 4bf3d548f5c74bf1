// A tile in plain f32. A thread keeps SpanX by SpanY sums in registers. If there are more threads
// than the tile needs, they form slices, each of which takes a share of every step of K.
#pragma once

#include "feed.cuh"

template <int TileX, int TileY, int SpanX, int SpanY, int Depth, int Stages, int Threads>
class RegisterTile {
  using FeedX = Feed<TileX, Depth, Threads>;
  using FeedY = Feed<TileY, Depth, Threads>;
  static constexpr int threads_x = TileX / SpanX;
  static constexpr int threads_y = TileY / SpanY;
  static constexpr int stage_floats = FeedX::floats + FeedY::floats;

 public:
  // Of the sums that it leaves.
  static constexpr int slices = Threads / (threads_x * threads_y);
  static constexpr int pitch = TileY + 4;
  static constexpr int size = TileX * pitch;

  // Starts the first copies.
  RegisterTile(const Task& task, float* memory)
      : memory_(memory),
        steps_((task.depth + Depth - 1) / Depth),
        feed_x_(task.x, task.depth, threadIdx.x),
        feed_y_(task.y, task.depth, threadIdx.x) {
#pragma unroll 1
    for (int stage = 0; stage < Stages - 1; ++stage) fetch(stage, stage);
  }

  void multiply() {
    static_assert(slices >= 1 && Depth % slices == 0);
    // Half a warp then reads at most 128 bytes of either operand, which takes one cycle.
    const unsigned thread = threadIdx.x % (threads_x * threads_y);
    const int x = 4 * (thread / (2 * threads_y) * 2 + thread % 2);
    const int y = 4 * (thread / 2 % threads_y);
    const int slice = slices == 1 ? 0 : threadIdx.x / (threads_x * threads_y);

    float sums[SpanX][SpanY] = {};
    int stage = Stages - 1;
#pragma unroll 1
    for (int step = 0; step < steps_; ++step) {
      wait_for_copies<Stages - 2>();
      synchronize<Threads>();
      fetch(step + Stages - 1, stage);  // Into the one that the last step used.
      stage = next_of<Stages>(stage);
      const float* xs = memory_ + stage * stage_floats + slice * FeedX::pitch + x;
      const float* ys = memory_ + stage * stage_floats + FeedX::floats + slice * FeedY::pitch + y;
#pragma unroll
      for (int k = 0; k < Depth; k += slices) {
        add_outer_product(sums, xs + k * FeedX::pitch, ys + k * FeedY::pitch);
      }
    }

    synchronize<Threads>();
    float* corner = memory_ + slice * size + x * pitch + y;
#pragma unroll
    for (int i = 0; i < SpanX; ++i) {
#pragma unroll
      for (int j = 0; j < SpanY; j += 4) {
        *reinterpret_cast<float4*>(corner + (i / 4 * 4 * threads_x + i % 4) * pitch +
                                   j * threads_y) = {sums[i][j], sums[i][j + 1], sums[i][j + 2],
                                                     sums[i][j + 3]};
      }
    }
  }

 private:
  void fetch(int step, int stage) {
    if (step < steps_) {
      feed_x_.fetch(memory_ + stage * stage_floats);
      feed_y_.fetch(memory_ + stage * stage_floats + FeedX::floats);
    }
    close_batch_of_copies();
  }

  // A thread's lines come in fours, between which lie those of the other threads.
  template <int Span, int Others>
  static void read(float (&values)[Span], const float* first) {
#pragma unroll
    for (int at = 0; at < Span; at += 4) {
      *reinterpret_cast<float4*>(values + at) =
          *reinterpret_cast<const float4*>(first + at * Others);
    }
  }

  static void add_outer_product(float (&sums)[SpanX][SpanY], const float* xs, const float* ys) {
    alignas(16) float column[SpanX];
    alignas(16) float row[SpanY];
    read<SpanX, threads_x>(column, xs);
    read<SpanY, threads_y>(row, ys);
#pragma unroll
    for (int i = 0; i < SpanX; ++i) {
#pragma unroll
      for (int j = 0; j < SpanY; ++j) sums[i][j] = fma(column[i], row[j], sums[i][j]);
    }
  }

  float* memory_;
  int steps_;
  FeedX feed_x_;
  FeedY feed_y_;
};
