// A block's Fourier transform of one real tile, of which each thread holds 64 pixels of a column.
//
// The upper half of the tile is the real part and the lower half the imaginary part. Twisting the
// rows through a quarter turn makes products of such transforms convolutions over the whole height,
// negated where they wrap around. No output that wraps is used.
//
// It takes three passes. The first transforms every `phases`th point of a column. That leaves 32
// independent bands, each for a few threads of one warp, so the other two need no block barrier.
#pragma once

#include "../butterflies.hpp"

using Point = Complex<float>;

constexpr int held = 32;                        // Points, by a thread.
constexpr int phases = TILE_HEIGHT / 2 / held;  // Threads in a column.
constexpr int threads = TILE_WIDTH * phases;
constexpr int team = threads / held;   // Threads in a band.
constexpr int spread = held / phases;  // A thread's points in a row, in the second pass.
constexpr int band_pitch = held * (team + 1) + team % 16;  // Padded against bank conflicts.
static_assert(team <= 16 && TILE_WIDTH % 32 == 0);

// Warps that are in one column go to different schedulers, so that idle columns spare them all.
static inline int column_of_thread() { return threadIdx.x / 32 / phases * 32 + threadIdx.x % 32; }
static inline int phase_of_thread() { return threadIdx.x / 32 % phases; }

// A thread's pixel `index` is in the row `phase + index * phases`.
INLINED float& pixel(Point (&points)[held], int index) {
  return index < held ? points[index].re : points[index - held].im;
}

template <bool IsConjugate>
INLINED Point times(Point a, float2 b) {
  const float im = IsConjugate ? -b.y : b.y;
  return {a.re * b.x - a.im * im, a.re * im + a.im * b.x};
}

// Those between the passes, for each thread. The first of each set would be 1.
struct Twiddles {
  static constexpr int count = (phases - 1) * held + (spread - 1) * team;
  static constexpr int of_row(int row, int band) { return (row - 1) * held + band; }
  static constexpr int of_column(int x, int member) {
    return of_row(phases, 0) + (x - 1) * team + member;
  }

  float2 values[count];
};

constexpr float2 clockwise(int part, int whole) {
  return {static_cast<float>(cosine(part + whole, whole)),
          static_cast<float>(-sine(part + whole, whole))};
}

__device__ constexpr Twiddles known_twiddles = [] {
  Twiddles all{};
  for (int row = 1; row < phases; ++row) {
    for (int band = 0; band < held; ++band) {
      all.values[all.of_row(row, band)] = clockwise(row * (4 * band - 1), 2 * TILE_HEIGHT);
    }
  }
  for (int x = 1; x < spread; ++x) {
    for (int member = 0; member < team; ++member) {
      all.values[all.of_column(x, member)] = clockwise(x * member, TILE_WIDTH);
    }
  }
  return all;
}();

struct TileTransform {
  float2 bands[held * band_pitch];
  Twiddles twiddles;

  INLINED void set_up() {
    for (int at = threadIdx.x; at < Twiddles::count; at += threads) {
      twiddles.values[at] = known_twiddles.values[at];
    }
  }

  // The frequencies are in an order that only `inverse` knows.
  INLINED void forward(Point (&points)[held]) {
    twist<false>(points);
    transform<held, false>(points);
    put(points, column(), band_pitch);
    __syncthreads();
    get(points, band() + member(), team);
    finish_columns<false>(points);
    start_rows<false>(points);
    __syncwarp();
    put(points, band() + member(), team + 1);
    __syncwarp();
    for_each_constant<held / team>([&](auto group) {
      get<team>(points + group * team, row_group(group), 1);
      transform<team, false>(points + group * team);
    });
  }

  // Not scaled. A thread that `wants` nothing gets nothing.
  INLINED void inverse(Point (&points)[held], bool wants) {
    for_each_constant<held / team>([&](auto group) {
      transform<team, true>(points + group * team);
      put<team>(points + group * team, row_group(group), 1);
    });
    __syncwarp();
    get(points, band() + member(), team + 1);
    start_rows<true>(points);
    finish_columns<true>(points);
    __syncwarp();
    put(points, band() + member(), team);
    __syncthreads();
    if (!wants) {  // Saying that they are lost spares moving them to where the results would be.
#pragma unroll
      for (Point& point : points) asm("" : "=f"(point.re), "=f"(point.im));
      return;
    }
    get(points, column(), band_pitch);
    transform<held, true>(points);
    twist<true>(points);
  }

 private:
  static int member() { return threadIdx.x % team; }
  float2* column() { return bands + phase_of_thread() * TILE_WIDTH + column_of_thread(); }
  float2* band() { return bands + threadIdx.x / team * band_pitch; }
  float2* row_group(int group) { return band() + (member() + group * team) * (team + 1); }

  template <int Count = held>
  static INLINED void put(const Point* points, float2* to, int stride) {
#pragma unroll
    for (int k = 0; k < Count; ++k) to[k * stride] = {points[k].re, points[k].im};
  }

  template <int Count = held>
  static INLINED void get(Point* points, const float2* from, int stride) {
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      const float2 point = from[k * stride];
      points[k] = {point.x, point.y};
    }
  }

  // The phase's own part of it is in the rows' twiddles.
  template <bool IsInverse>
  static INLINED void twist(Point* points) {
    for_each_constant<held - 1, 1>([&](auto k) {
      constexpr float2 root = clockwise(-k, 4 * held);
      points[k] = times<IsInverse>(points[k], root);
    });
  }

  // In the second pass the points are `phases` rows of `spread`. This turns one row or column.
  template <bool IsInverse, int Count, int Stride>
  INLINED void twiddle(Point* points, int which) const {
    const float2 root = twiddles.values[which];
#pragma unroll
    for (int k = 0; k < Count; ++k) points[k * Stride] = times<IsInverse>(points[k * Stride], root);
  }

  template <bool IsInverse>
  INLINED void finish_columns(Point* points) const {
    const auto twiddle_rows = [&] {
#pragma unroll
      for (int row = 1; row < phases; ++row) {
        twiddle<IsInverse, spread, 1>(points + row * spread,
                                      Twiddles::of_row(row, threadIdx.x / team));
      }
    };
    if constexpr (!IsInverse) twiddle_rows();
#pragma unroll
    for (int x = 0; x < spread; ++x) transform<phases, IsInverse, spread>(points + x);
    if constexpr (IsInverse) twiddle_rows();
  }

  template <bool IsInverse>
  INLINED void start_rows(Point* points) const {
    const auto twiddle_columns = [&] {
#pragma unroll
      for (int x = 1; x < spread; ++x) {
        twiddle<IsInverse, phases, spread>(points + x, Twiddles::of_column(x, member()));
      }
    };
    if constexpr (IsInverse) twiddle_columns();
#pragma unroll
    for (int row = 0; row < phases; ++row) transform<spread, IsInverse>(points + row * spread);
    if constexpr (!IsInverse) twiddle_columns();
  }
};
