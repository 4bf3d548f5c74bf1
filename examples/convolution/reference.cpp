// What a right answer is: the valid correlation of an image with a square filter, summed in double.
#include <vector>

extern "C" void convolve(float* out, const float* image, const float* weights, long width,
                         long height, long side) {
#pragma omp parallel for
  for (long y = 0; y < height; ++y) {
    std::vector<double> sums(width);
    for (long tap = 0; tap < side * side; ++tap) {
      const float* pixels = image + (y + tap / side) * (width + side - 1) + tap % side;
      const double weight = weights[tap];
      for (long x = 0; x < width; ++x) sums[x] += weight * pixels[x];
    }
    for (long x = 0; x < width; ++x) out[y * width + x] = static_cast<float>(sums[x]);
  }
}
