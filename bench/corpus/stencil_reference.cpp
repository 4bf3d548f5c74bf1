// What a right answer is: one step of 5-point diffusion in double, where a neighbour beyond the
// border is the cell itself.
#include <algorithm>

extern "C" void diffuse(float* next, const float* state, float rate, long width, long height) {
  const auto at = [&](long y, long x) -> double {
    return state[std::clamp(y, 0L, height - 1) * width + std::clamp(x, 0L, width - 1)];
  };
  for (long y = 0; y < height; ++y) {
    for (long x = 0; x < width; ++x) {
      const double around = at(y, x - 1) + at(y, x + 1) + at(y - 1, x) + at(y + 1, x);
      next[y * width + x] = static_cast<float>(at(y, x) + rate * (around - 4 * at(y, x)));
    }
  }
}
