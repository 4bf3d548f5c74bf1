// C = A B, row-major. A tile of ROWS x LANES sums stays in registers for the whole of k; tiles
// across an edge go element by element.
static void multiply_tile(float* c, const float* a, const float* b, long n, long k) {
  float sums[ROWS][LANES] = {};
  for (long p = 0; p < k; ++p) {
    for (int row = 0; row < ROWS; ++row) {
      const float factor = a[row * k + p];
#pragma omp simd
      for (int lane = 0; lane < LANES; ++lane) sums[row][lane] += factor * b[p * n + lane];
    }
  }
  for (int row = 0; row < ROWS; ++row) {
    for (int lane = 0; lane < LANES; ++lane) c[row * n + lane] = sums[row][lane];
  }
}

extern "C" void matmul(float* c, const float* a, const float* b, long m, long n, long k) {
#pragma omp parallel for collapse(2)
  for (long top = 0; top < m; top += ROWS) {
    for (long left = 0; left < n; left += LANES) {
      if (top + ROWS <= m && left + LANES <= n) {
        multiply_tile(c + top * n + left, a + top * k, b + left, n, k);
        continue;
      }
      for (long i = top; i < top + ROWS && i < m; ++i) {
        for (long j = left; j < left + LANES && j < n; ++j) {
          float sum = 0;
          for (long p = 0; p < k; ++p) sum += a[i * k + p] * b[p * n + j];
          c[i * n + j] = sum;
        }
      }
    }
  }
}
