// Filters a band of rows, a tile of sums in registers at a time.
#pragma once

#include "prefetch.hpp"

constexpr int band_rows = ROWS;
// Besides its sums, a tile holds one row of pixels and a weight.
constexpr int tile_vectors = lesser(4, (registers - 1) / (band_rows + 1));

// `to[y][x]` gets the sum of `weights[j][i] * from[y + j][x + i]`, for `x` up to `width >= lanes`.
struct Band {
  const float* const* from;
  float* const* to;
  int width;
  bool is_streamed;   // Then the rows of `to` are whole lines apart.
  Upcoming upcoming;  // A band of the image's rows, to fetch meanwhile.
};

struct Filter {
  using Loop = void (*)(const Band&, const Filter&, int x);

  const float* weights;
  int width, height;
  Loop loop;  // Makes a band from the column `x` on.
};

// Each row of pixels is finished before the next, so no pitch can make rows evict one another. A
// `Side` other than 0 is that of a square filter, which is then unrolled.
template <int Side = 0>
struct SharingRows {
  // Under a lower filter, the steps at the top and at the bottom would overlap.
  static constexpr int least_height = band_rows - 1;

  template <int Vectors>
  INLINED static void add(Vector (&sums)[band_rows][Vectors], const Band& band,
                          const Filter& filter, long x) {
    const long width = Side != 0 ? Side : filter.width;
    const long height = Side != 0 ? Side : filter.height;
    // Adds a row of pixels to the rows of sums whose windows hold it.
    const auto add_row = [&](long row, int first, int last) __attribute__((always_inline)) {
      const float* pixels = band.from[row] + x;
      const float* weights = filter.weights + row * width;
      long i = 0;
      do {
        Vector loaded[Vectors];
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v) loaded[v] = in_register(load(pixels + i + v * lanes));
#pragma GCC unroll 8
        for (int y = first; y <= last; ++y) {
          const Vector weight = broadcast(weights[i - y * width]);
#pragma GCC unroll 8
          for (int v = 0; v < Vectors; ++v) sums[y][v] += weight * loaded[v];
        }
      } while (++i < width);
    };
    constexpr int last = band_rows - 1;
    for_each_constant<last>([&](auto y) __attribute__((always_inline)) { add_row(y, 0, y); });
    for (long row = last; row < height; ++row) add_row(row, 0, last);
    for_each_constant<last, 1>(
        [&](auto y) __attribute__((always_inline)) { add_row(height - 1 + y, y, last); });
  }
};

// For a low filter, whose rows of sums have few pixels in common.
struct SharingWeights {
  template <int Vectors>
  INLINED static void add(Vector (&sums)[band_rows][Vectors], const Band& band,
                          const Filter& filter, long x) {
    const float* weights = filter.weights;
    for (int j = 0; j < filter.height; ++j) {
      for (long at = x; at < x + filter.width; ++at) {
        const Vector weight = broadcast(*weights++);
#pragma GCC unroll 8
        for (int y = 0; y < band_rows; ++y) {
#pragma GCC unroll 8
          for (int v = 0; v < Vectors; ++v)
            sums[y][v] += weight * load(band.from[y + j] + at + v * lanes);
        }
      }
    }
  }
};

template <class Method, int Vectors>
INLINED void filter_tile(const Band& band, const Filter& filter, long x) {
  Vector sums[band_rows][Vectors];
#pragma GCC unroll 8
  for (int y = 0; y < band_rows; ++y) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) sums[y][v] = Vector{};
  }
  Method::add(sums, band, filter, x);
#pragma GCC unroll 8
  for (int y = 0; y < band_rows; ++y) {
    float* to = band.to[y] + x;
    if (band.upcoming.start != 0) {
#pragma GCC unroll 8
      for (int v = 0; v < Vectors * lanes; v += line_floats) {
        band.upcoming.from(y, x + v).fetch();
      }
    }
    if (band.is_streamed) {
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) stream(to + v * lanes, sums[y][v]);
    } else {
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) store(to + v * lanes, sums[y][v]);
    }
  }
}

// Ever narrower tiles finish the rows. The last steps back over what is done, to stay within them.
template <class Method, int Vectors = tile_vectors>
[[gnu::noinline]] void filter_tiles(const Band& whole, const Filter& taps, int x) {
  // Copies, which no store can change, stay in registers.
  const Band band = whole;
  const Filter filter = taps;
  if constexpr (Vectors == 1) {
    for (; x < band.width; x += lanes) {
      filter_tile<Method, 1>(band, filter, lesser(x, band.width - lanes));
    }
  } else {
    for (; x + Vectors * lanes <= band.width; x += Vectors * lanes) {
      filter_tile<Method, Vectors>(band, filter, x);
    }
    if (x < band.width) filter_tiles<Method, Vectors / 2>(whole, taps, x);
  }
}

inline Filter::Loop loop_for_height(int height) {
  return height >= SharingRows<>::least_height ? filter_tiles<SharingRows<>>
                                               : filter_tiles<SharingWeights>;
}

inline void filter_band(const Band& band, const Filter& filter) {
  const auto filter_between = [&](int x, int end, bool is_streamed) {
    if (x < end) filter.loop({band.from, band.to, end, is_streamed, band.upcoming}, filter, x);
  };
  if (!band.is_streamed || band.width < 8 * line_floats) {
    return filter_between(0, band.width, false);
  }
  // Only whole lines are streamed, and the ends leave room for a vector.
  const auto end_width = [](int ragged) { return ragged == 0 ? 0 : ragged + line_floats; };
  const int start = end_width(floats_before_line(band.to[0]));
  const int end = band.width - end_width((band.width - start) % line_floats);
  filter_between(0, start, false);
  filter_between(start, end, true);
  filter_between(end, band.width, false);
}
