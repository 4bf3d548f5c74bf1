// A row-wise softmax in three passes: the maximum, in LANES independent chains; the exponentials
// and their sum; the scaling.
static float larger(float a, float b) { return a > b ? a : b; }

static float row_maximum(const float* row, long columns) {
  float peaks[LANES];
  for (float& each : peaks) each = -__builtin_inff();
  long x = 0;
  for (; x + LANES <= columns; x += LANES) {
    for (int lane = 0; lane < LANES; ++lane) peaks[lane] = larger(peaks[lane], row[x + lane]);
  }
  float peak = -__builtin_inff();
  for (; x < columns; ++x) peak = larger(peak, row[x]);
  for (const float each : peaks) peak = larger(peak, each);
  return peak;
}

extern "C" void softmax(float* __restrict out, const float* __restrict logits, long rows,
                        long columns) {
#pragma omp parallel for schedule(dynamic, ROWS_PER_TASK)
  for (long y = 0; y < rows; ++y) {
    const float* row = logits + y * columns;
    float* to = out + y * columns;
    const float peak = row_maximum(row, columns);
    float total = 0;
    for (long x = 0; x < columns; ++x) {
      to[x] = __builtin_expf(row[x] - peak);
      total += to[x];
    }
    const float scale = 1 / total;
    for (long x = 0; x < columns; ++x) to[x] *= scale;
  }
}
