// What a right answer is: the sum of the values, in double.
extern "C" void sum(float* total, const float* values, long n) {
  double exact = 0;
  for (long i = 0; i < n; ++i) exact += values[i];
  *total = static_cast<float>(exact);
}
