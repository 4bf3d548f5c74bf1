// Seeded random numbers that are the same on every platform, which <random>'s distributions are
// not.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace burnish {

// SplitMix64's finaliser: every bit of the result depends on every bit of `x`.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  std::uint64_t bits() { return scramble(state_ += 0x9e3779b97f4a7c15); }
  std::uint64_t below(std::uint64_t limit) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits()) * limit) >> 64);
  }
  double between(double low, double high) {
    const double unit = static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53;
    return low * (1 - unit) + high * unit;
  }
  double normal() {  // Box and Muller's method.
    const double radius = std::sqrt(-2 * std::log(1 - between(0, 1)));
    return radius * std::cos(between(0, 2 * std::numbers::pi));
  }

 private:
  std::uint64_t state_;
};

}  // namespace burnish
