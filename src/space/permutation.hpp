// A seeded shuffle of 0 to size - 1 that takes no memory, however large the size.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/random.hpp"

namespace burnish {

class Permutation {
 public:
  Permutation(std::uint64_t size, std::uint64_t seed)
      : size_(size),
        key_(Random(seed).bits()),
        half_bits_(std::max(2, (static_cast<int>(std::bit_width(size - 1)) + 1) / 2)) {}

  // A Feistel network permutes a power of four. Applied until it lands in range, it permutes that.
  std::uint64_t at(std::uint64_t position) const {
    position = encipher(position);
    while (position >= size_) position = encipher(position);
    return position;
  }

 private:
  std::uint64_t encipher(std::uint64_t number) const {
    constexpr std::uint64_t rounds = 8;
    const std::uint64_t mask = (std::uint64_t{1} << half_bits_) - 1;
    for (std::uint64_t round = 0; round < rounds; ++round) {
      const std::uint64_t low = number & mask;
      const std::uint64_t mixed = scramble(key_ + (round << 32) + low);
      number = (low << half_bits_) | (((number >> half_bits_) ^ mixed) & mask);
    }
    return number;
  }

  std::uint64_t size_;
  std::uint64_t key_;
  int half_bits_;
};

}  // namespace burnish
