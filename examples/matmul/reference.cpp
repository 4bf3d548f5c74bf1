// What a right answer is: the product, summed in double.
#include <vector>

extern "C" void multiply(float* c, const float* a, const float* b, float alpha, long m, long n,
                         long k) {
#pragma omp parallel for
  for (long row = 0; row < m; ++row) {
    std::vector<double> sums(n);
    for (long at = 0; at < k; ++at) {
      const double factor = a[row * k + at];
#pragma omp simd
      for (long column = 0; column < n; ++column) sums[column] += factor * b[at * n + column];
    }
    for (long column = 0; column < n; ++column) {
      c[row * n + column] = static_cast<float>(alpha * sums[column]);
    }
  }
}
