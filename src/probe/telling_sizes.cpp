#include "probe/telling_sizes.hpp"

#include <algorithm>

namespace burnish::probe {
namespace {

using Numbers = std::vector<std::int64_t>;

std::int64_t prime_below(std::int64_t limit) {
  const auto is_prime = [](std::int64_t number) {
    for (std::int64_t factor = 2; factor * factor <= number && factor < 1'000'000; ++factor) {
      if (number % factor == 0) return false;
    }
    return true;
  };
  std::int64_t number = limit - 1;
  while (!is_prime(number)) --number;
  return number;
}

Numbers tiles_of(const SizeHints& hints) {
  constexpr std::size_t most_factors = 8;
  Numbers factors;
  for (const auto& [name, value] : hints.parameters) {
    const bool may_be_tile =
        value.is_integral() && value.integer() > 1 && value.integer() <= largest_tile;
    if (may_be_tile && factors.size() < most_factors) factors.push_back(value.integer());
  }
  Numbers tiles = hints.grid_tiles;
  tiles.insert(tiles.end(), factors.begin(), factors.end());
  for (std::size_t first = 0; first < factors.size(); ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      tiles.push_back(std::min(factors[first] * factors[second], largest_tile));
    }
  }
  return tiles;
}

std::int64_t largest_size(const SizeHints& hints) {
  std::int64_t largest = hints.base;
  for (const std::int64_t tile : hints.grid_tiles) largest = std::max(largest, 2 * tile + 1);
  if (hints.is_range_stated || hints.base == 0) {
    largest = std::max(
        {largest, 2 * std::min<std::int64_t>(hints.base, 1 << 30) + 1, std::int64_t{4097}});
  }
  return std::min(largest, hints.allowed.most);
}

}  // namespace

Numbers telling_sizes(const SizeHints& hints) {
  const AllowedSizes& allowed = hints.allowed;
  const std::int64_t largest = largest_size(hints);
  Numbers sizes;
  if (hints.base == 0 || (hints.is_range_stated && allowed.least == 0)) sizes.push_back(0);
  const auto add = [&](std::initializer_list<std::int64_t> wanted) {
    for (const std::int64_t each : wanted) {
      if (each > largest) continue;
      const std::int64_t below = each / allowed.multiple * allowed.multiple;
      for (const std::int64_t size : {below, below == each ? each : below + allowed.multiple}) {
        const bool is_allowed = size >= std::max<std::int64_t>(allowed.least, 1) && size <= largest;
        if (is_allowed && std::ranges::count(sizes, size) == 0) sizes.push_back(size);
      }
    }
  };
  add({1, allowed.least, 2, 3, prime_below(hints.base), allowed.most, ragged_size(hints),
       ragged_size(hints) - 1});
  const Numbers tiles = tiles_of(hints);
  for (const std::int64_t tile : tiles) add({tile + 1, tile - 1, tile});
  add({5, 7, 13, 61, 251, 1021, 4093, 65521});
  for (const std::int64_t tile : tiles) add({2 * tile + 1, 3 * tile, 2 * tile, 3 * tile - 1});
  for (std::int64_t power = 4; power <= 4096; power *= 2) add({power + 1, power - 1, power});
  add({hints.base / 2, hints.base / 4, 1 << 14, 1 << 16});
  return sizes;
}

std::int64_t ragged_size(const SizeHints& hints) {
  std::int64_t tile = 16;
  for (const std::int64_t each : hints.grid_tiles.empty() ? tiles_of(hints) : hints.grid_tiles) {
    tile = std::max(tile, each);
  }
  return std::min(2 * tile + 1, largest_size(hints));
}

std::optional<std::int64_t> last_before_growth(const std::function<Exact(std::int64_t)>& function,
                                               std::int64_t limit) {
  const Exact first = function(1);
  std::int64_t same = 1;
  std::int64_t grown = limit + 1;
  if (function(grown) == first) return std::nullopt;
  while (grown - same > 1) {
    const std::int64_t middle = (same + grown) / 2;
    (function(middle) == first ? same : grown) = middle;
  }
  return same;
}

}  // namespace burnish::probe
