// What a right answer is: y + alpha * x, computed in double.
extern "C" void saxpy(float* y, const float* x, float alpha, long n) {
  for (long i = 0; i < n; ++i) y[i] = static_cast<float>(y[i] + static_cast<double>(alpha) * x[i]);
}
