// y = M x for a fixed matrix, packed once into panels of PANEL rows: each panel is column-major,
// and the last is padded with zeros. CHAINS sets of sums hide the latency of the additions.
extern "C" void pack(float* packed, const float* matrix, long rows, long columns) {
#pragma omp parallel for
  for (long top = 0; top < rows; top += PANEL) {
    float* panel = packed + top * columns;
    for (long j = 0; j < columns; ++j) {
      for (int r = 0; r < PANEL; ++r) {
        panel[j * PANEL + r] = top + r < rows ? matrix[(top + r) * columns + j] : 0;
      }
    }
  }
}

extern "C" void multiply(float* y, const float* packed, const float* x, long rows, long columns) {
#pragma omp parallel for
  for (long top = 0; top < rows; top += PANEL) {
    const float* panel = packed + top * columns;
    float sums[CHAINS][PANEL] = {};
    long j = 0;
    for (; j + CHAINS <= columns; j += CHAINS) {
      for (int c = 0; c < CHAINS; ++c) {
#pragma omp simd
        for (int r = 0; r < PANEL; ++r) sums[c][r] += panel[(j + c) * PANEL + r] * x[j + c];
      }
    }
    for (; j < columns; ++j) {
      for (int r = 0; r < PANEL; ++r) sums[0][r] += panel[j * PANEL + r] * x[j];
    }
    for (int r = 0; r < PANEL && top + r < rows; ++r) {
      float total = 0;
      for (const auto& chain : sums) total += chain[r];
      y[top + r] = total;
    }
  }
}
