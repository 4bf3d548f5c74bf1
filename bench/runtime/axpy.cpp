// It uses OpenMP, so that a launch has the thread count to set and to restore.
extern "C" void axpy(float* y, const float* x, float alpha, int n) {
  if (n < 100'000) {
    for (int i = 0; i < n; ++i) y[i] += alpha * x[i];
    return;
  }
#pragma omp parallel for
  for (int i = 0; i < n; ++i) y[i] += alpha * x[i];
}
