// What a right answer is: each output is the sum of the values up to and including its own.
extern "C" void scan(int* out, const int* values, long n) {
  int running = 0;
  for (long i = 0; i < n; ++i) {
    running += values[i];
    out[i] = running;
  }
}
