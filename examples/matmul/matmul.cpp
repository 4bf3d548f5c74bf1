// b is packed once into panels of VECTORS vectors' width. A tile of ROWS rows of one panel then
// stays in registers for the whole of k.
#include <algorithm>
#include <cstddef>
#include <cstring>

namespace {

using Index = std::ptrdiff_t;
using Vector = float __attribute__((vector_size(LANES * sizeof(float))));

constexpr Index panel_width = Index{LANES} * VECTORS;

// Rows past the last repeat it, and are not stored.
void multiply_tile(float* c, const float* a, const float* panel, float alpha, Index rows,
                   Index columns, Index n, Index k) {
  const float* starts[ROWS];
  for (Index row = 0; row < ROWS; ++row) starts[row] = a + std::min(row, rows - 1) * k;
  Vector sums[ROWS][VECTORS] = {};
  for (Index at = 0; at < k; ++at) {
#pragma GCC unroll 8
    for (int v = 0; v < VECTORS; ++v) {
      Vector weights;
      std::memcpy(&weights, panel + at * panel_width + v * LANES, sizeof weights);
#pragma GCC unroll 8
      for (int row = 0; row < ROWS; ++row) sums[row][v] += weights * starts[row][at];
    }
  }
#pragma GCC unroll 8
  for (int row = 0; row < ROWS; ++row) {
#pragma GCC unroll 8
    for (int v = 0; v < VECTORS; ++v) {
      const Vector sum = alpha * sums[row][v];
      const Index left = row < rows ? columns - v * LANES : 0;
      if (left >= LANES) {
        std::memcpy(c + row * n + v * LANES, &sum, sizeof sum);
      } else {
        for (Index lane = 0; lane < left; ++lane) c[row * n + v * LANES + lane] = sum[lane];
      }
    }
  }
}

}  // namespace

extern "C" void pack(float* panels, const float* b, Index n, Index k) {
  for (Index left = 0; left < n; left += panel_width) {
    for (Index at = 0; at < k; ++at) {
      for (Index column = left; column < left + panel_width; ++column) {
        *panels++ = column < n ? b[at * n + column] : 0;
      }
    }
  }
}

extern "C" void multiply(float* c, const float* a, const float* panels, float alpha, Index m,
                         Index n, Index k) {
  const auto tile = [=](Index top, Index left) {
    multiply_tile(c + top * n + left, a + top * k, panels + left * k, alpha, m - top, n - left, n,
                  k);
  };
  // Threads that share rows would fight over the cache lines at their panels' edges, so they do
  // only if there are few.
  if (m >= Index{16} * ROWS * THREADS) {
#pragma omp parallel
    for (Index left = 0; left < n; left += panel_width) {
#pragma omp for schedule(static) nowait
      for (Index top = 0; top < m; top += ROWS) tile(top, left);
    }
    return;
  }
#pragma omp parallel for collapse(2) schedule(static)
  for (Index left = 0; left < n; left += panel_width) {
    for (Index top = 0; top < m; top += ROWS) tile(top, left);
  }
}
