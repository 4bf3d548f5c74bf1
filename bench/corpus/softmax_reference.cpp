// What a right answer is: each row's exponentials over their sum, in double.
#include <algorithm>
#include <cmath>

extern "C" void softmax(float* out, const float* logits, long rows, long columns) {
  for (long y = 0; y < rows; ++y) {
    const float* row = logits + y * columns;
    const double peak = *std::max_element(row, row + columns);
    double total = 0;
    for (long x = 0; x < columns; ++x) total += std::exp(row[x] - peak);
    for (long x = 0; x < columns; ++x) {
      out[y * columns + x] = static_cast<float>(std::exp(row[x] - peak) / total);
    }
  }
}
