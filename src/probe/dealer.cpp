#include "probe/dealer.hpp"

#include <algorithm>
#include <tuple>

namespace burnish::probe {
namespace {

std::array<std::int64_t, 4> pair_in(const Dealer::Hand& hand, std::size_t one, std::size_t other) {
  const auto [first, second] = std::minmax(one, other);
  return {static_cast<std::int64_t>(first), hand[first], static_cast<std::int64_t>(second),
          hand[second]};
}

}  // namespace

Dealer::Dealer(const std::vector<std::size_t>& counts, Hand given) : given_(std::move(given)) {
  for (const std::size_t count : counts) dealt_.emplace_back(count);
}

// The choice's alternatives, the least seen first.
Dealer::Hand Dealer::by_need(std::size_t choice, const Hand& hand,
                             const std::vector<std::size_t>& settled) {
  std::vector<std::tuple<int, int, std::uint64_t, std::int64_t>> ranks;
  Hand changed = hand;
  for (changed[choice] = 0; changed[choice] < std::ssize(dealt_[choice]); ++changed[choice]) {
    int repeats = 0;
    for (const std::size_t other : settled) repeats += paired_[pair_in(changed, choice, other)];
    ranks.emplace_back(dealt_[choice][changed[choice]], repeats, random_.bits(), changed[choice]);
  }
  std::ranges::sort(ranks);
  Hand order;
  for (const auto& rank : ranks) order.push_back(std::get<3>(rank));
  return order;
}

Dealer::Hand Dealer::deal(const std::function<bool(const Hand&)>& is_valid) {
  Hand hand = given_;
  std::vector<std::size_t> settled;
  // Each goes first in turn, since a constraint may let only one of them move.
  for (std::size_t step = 0; step < hand.size(); ++step) {
    const std::size_t choice = (turn_ + step) % hand.size();
    for (const std::int64_t alternative : by_need(choice, hand, settled)) {
      hand[choice] = alternative;
      if (alternative == given_[choice] || is_valid(hand)) break;
    }
    ++dealt_[choice][hand[choice]];
    for (const std::size_t other : settled) ++paired_[pair_in(hand, choice, other)];
    settled.push_back(choice);
  }
  ++turn_;
  return hand;
}

bool Dealer::has_dealt_all() const {
  return std::ranges::all_of(dealt_, [](const auto& each) { return std::ranges::min(each) > 0; });
}

}  // namespace burnish::probe
