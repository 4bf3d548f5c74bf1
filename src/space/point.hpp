// A configuration as the search sees it: which kernel, and which of each parameter's values.
#pragma once

#include <cstdint>
#include <vector>

#include "core/random.hpp"

namespace burnish {

// For each of a kernel's parameters, the position of its value in that parameter's list.
using Positions = std::vector<std::uint32_t>;

struct Point {
  std::size_t kernel = 0;
  Positions positions{};

  bool operator==(const Point&) const = default;
};

// Stands for the point in sets. Two of a million points share one with a chance of 3e-8.
inline std::uint64_t key_of(const Point& point) {
  std::uint64_t key = scramble(point.kernel + 1);
  for (const std::uint32_t position : point.positions) key = scramble(key + position + 1);
  return key;
}

}  // namespace burnish
