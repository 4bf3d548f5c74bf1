// Writes the sum of each of `parts` equal stretches of the values.
extern "C" void sum(float* sums, const float* values, long n, long parts) {
#pragma omp parallel for
  for (long part = 0; part < parts; ++part) {
    const long end = n * (part + 1) / parts;
    long i = n * part / parts;
    float running[ACCUMULATORS] = {};  // Independent chains, which the compiler can vectorise.
    for (; i + ACCUMULATORS <= end; i += ACCUMULATORS) {
      for (int lane = 0; lane < ACCUMULATORS; ++lane) running[lane] += values[i + lane];
    }
    float total = 0;
    for (; i < end; ++i) total += values[i];
    for (const float each : running) total += each;
    sums[part] = total;
  }
}
