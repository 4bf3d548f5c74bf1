// y += alpha * x. Threads take chunks of CHUNK elements, and go through them LANES at a time with
// a scalar loop for the tail.
extern "C" void saxpy(float* __restrict y, const float* __restrict x, float alpha, long n) {
#pragma omp parallel for
  for (long begin = 0; begin < n; begin += CHUNK) {
    const long end = begin + CHUNK < n ? begin + CHUNK : n;
    long i = begin;
    for (; i + LANES <= end; i += LANES) {
#pragma omp simd
      for (int lane = 0; lane < LANES; ++lane) y[i + lane] += alpha * x[i + lane];
    }
    for (; i < end; ++i) y[i] += alpha * x[i];
  }
}
