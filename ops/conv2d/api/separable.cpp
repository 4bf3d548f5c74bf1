#include "conv2d/api/separable.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace burnish::ops::conv2d {
namespace {

// Of the weights' magnitudes. It admits a separable filter that was rounded to f32.
constexpr double allowed_share = 8 * 0x1p-24;

double magnitude_of(std::span<const float> values) {
  double sum = 0;
  for (const float value : values) sum += std::abs(value);
  return sum;
}

int sign_of(double value) { return static_cast<int>(value > 0) - static_cast<int>(value < 0); }

bool is_product(std::span<const float> weights, std::span<const float> row,
                std::span<const float> column) {
  double allowance = allowed_share * magnitude_of(weights);
  const float* weight = weights.data();
  for (const double down : column) {
    for (const double across : row) {
      allowance -= std::abs(*weight - down * across);
      if (allowance < 0 || sign_of(*weight++) != sign_of(down * across)) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<float> factors_of(std::span<const float> weights, std::size_t width) {
  // The row and the column through the greatest weight lose least to rounding.
  const auto pivot = std::ranges::max_element(weights, {}, [](float w) { return std::abs(w); });
  if (*pivot == 0) return {};
  const auto position = static_cast<std::size_t>(pivot - weights.begin());
  const std::span<const float> row = weights.subspan(position - position % width, width);
  int exponent = 0;
  std::frexp(magnitude_of(row), &exponent);
  const double scale = std::ldexp(1.0, exponent);

  std::vector<float> factors;
  factors.reserve(width + weights.size() / width);
  for (const float weight : row) factors.push_back(static_cast<float>(weight / scale));
  for (std::size_t at = position % width; at < weights.size(); at += width) {
    const double factor = weights[at] * scale / *pivot;
    if (std::abs(factor) > std::numeric_limits<float>::max()) return {};
    factors.push_back(static_cast<float>(factor));
  }
  const std::span<const float> both(factors);
  if (!is_product(weights, both.first(width), both.subspan(width))) return {};
  return factors;
}

}  // namespace burnish::ops::conv2d
