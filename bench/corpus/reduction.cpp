// Writes the sum of each of `parts` stretches of the values. LANES independent chains let the
// compiler vectorise without reordering a sum.
extern "C" void sum(float* sums, const float* values, long n, long parts) {
  const long share = (n + parts - 1) / parts;
#pragma omp parallel for
  for (long part = 0; part < parts; ++part) {
    long i = part * share;
    const long end = i + share < n ? i + share : n;
    float running[LANES] = {};
    for (; i + LANES <= end; i += LANES) {
      for (int lane = 0; lane < LANES; ++lane) running[lane] += values[i + lane];
    }
    float total = 0;
    for (; i < end; ++i) total += values[i];
    for (const float each : running) total += each;
    sums[part] = total;
  }
}
