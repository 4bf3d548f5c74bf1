// Deals the alternatives of shared choices to shapes, so that each is seen as often as the others,
// and beside as many different ones as can be.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <vector>

#include "core/random.hpp"

namespace burnish::probe {

class Dealer {
 public:
  using Hand = std::vector<std::int64_t>;  // For each choice, the position of an alternative.

  // `counts` says how many alternatives each choice has.
  Dealer(const std::vector<std::size_t>& counts, Hand given);

  // The given hand must be valid. The same calls get the same hands.
  Hand deal(const std::function<bool(const Hand&)>& is_valid);
  bool has_dealt_all() const;

 private:
  Hand by_need(std::size_t choice, const Hand& hand, const std::vector<std::size_t>& settled);

  Hand given_;
  std::vector<std::vector<int>> dealt_;                // How often, by choice and alternative.
  std::map<std::array<std::int64_t, 4>, int> paired_;  // The same, for two of each.
  std::size_t turn_ = 0;
  Random random_{0};
};

}  // namespace burnish::probe
