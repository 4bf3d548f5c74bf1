// What a right answer is. Keep it simple: it runs only twice.
extern "C" void axpy(float* out, const float* x, const float* y, float alpha, long n) {
  for (long i = 0; i < n; ++i) out[i] = static_cast<float>(double{alpha} * x[i] + y[i]);
}
