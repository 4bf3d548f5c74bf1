// Which sizes of one dimension are most likely to show a bug.
#pragma once

#include "recipe/problem.hpp"

namespace burnish::probe {

constexpr std::int64_t largest_tile = 1 << 16;

struct SizeHints {
  std::int64_t base = 0;
  AllowedSizes allowed{};
  bool is_range_stated = false;
  std::vector<std::int64_t> grid_tiles{};
  std::vector<NamedValue> parameters{};  // Any of these, or of their products, may be a tile.
};

// Distinct and allowed, the most telling first. None is above the base unless the grid, a stated
// range or a base of zero shows that the kernel is meant to go there.
std::vector<std::int64_t> telling_sizes(const SizeHints& hints);

// Two of the largest tile, and a little.
std::int64_t ragged_size(const SizeHints& hints);

// For a function that never turns back: the last size at which it is what it is at one.
std::optional<std::int64_t> last_before_growth(const std::function<Exact(std::int64_t)>& function,
                                               std::int64_t limit);

}  // namespace burnish::probe
