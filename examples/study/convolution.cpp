// The baseline: the four loops of a convolution, with the image's rows shared among threads.
extern "C" void convolve(float* out, const float* image, const float* weights, long width,
                         long height, long side) {
  const long pitch = width + side - 1;
#pragma omp parallel for
  for (long y = 0; y < height; ++y) {
    for (long x = 0; x < width; ++x) {
      float sum = 0;
      for (long j = 0; j < side; ++j) {
        for (long i = 0; i < side; ++i) {
          sum += image[(y + j) * pitch + x + i] * weights[j * side + i];
        }
      }
      out[y * width + x] = sum;
    }
  }
}
