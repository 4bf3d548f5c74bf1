// What a right answer is: how many pixels fall in each of `bins` equal parts of [0, 256).
extern "C" void histogram(unsigned* counts, const unsigned char* pixels, long n, long bins) {
  for (long bin = 0; bin < bins; ++bin) counts[bin] = 0;
  for (long i = 0; i < n; ++i) ++counts[pixels[i] * bins / 256];
}
