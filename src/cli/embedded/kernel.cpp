// out = alpha * x + y. The recipe's parameters are macros here.
extern "C" void axpy(float* __restrict out, const float* __restrict x, const float* __restrict y,
                     float alpha, long n) {
#pragma omp parallel for simd simdlen(LANES) schedule(static, CHUNK)
  for (long i = 0; i < n; ++i) out[i] = alpha * x[i] + y[i];
}
