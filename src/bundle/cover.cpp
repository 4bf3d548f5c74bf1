#include "bundle/cover.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace burnish::bundle {
namespace {

struct Shortfall {
  std::size_t unserved = 0;
  double excess = 0;  // Over the tolerable worst, summed.
  Loss loss{};

  bool is_tolerable() const {
    return unserved == 0 && excess == 0 && loss.mean <= tolerable_loss.mean;
  }
};

Shortfall shortfall_of(std::span<const Need> needs, std::span<const std::size_t> chosen) {
  Shortfall shortfall;
  double weights = 0;
  double logs = 0;
  for (const auto& [weight, times] : needs) {
    double best = HUGE_VAL;
    double ours = HUGE_VAL;
    for (const double time : times) best = time > 0 ? std::min(best, time) : best;
    for (const std::size_t at : chosen) ours = times[at] > 0 ? std::min(ours, times[at]) : ours;
    if (ours == HUGE_VAL) {
      shortfall.unserved += best == HUGE_VAL ? 0 : 1;
      continue;
    }
    weights += weight;
    logs += weight * std::log(ours / best);
    shortfall.excess += std::max(0.0, std::log(ours / best / (1 + tolerable_loss.worst)));
    shortfall.loss.worst = std::max(shortfall.loss.worst, ours / best - 1);
  }
  shortfall.loss.mean = weights > 0 ? std::expm1(logs / weights) : 0;
  return shortfall;
}

// Lower is better. The weights decide; the excess breaks ties, as among needs of no weight.
std::pair<std::size_t, double> badness_of(std::span<const Need> needs,
                                          std::span<const std::size_t> chosen) {
  const Shortfall shortfall = shortfall_of(needs, chosen);
  return {shortfall.unserved,
          shortfall.loss.mean + 0.1 * shortfall.excess / static_cast<double>(needs.size())};
}

// Puts the best candidate at that place, and says whether it is a new one.
bool improve(std::span<const Need> needs, std::vector<std::size_t>& chosen, std::size_t place) {
  const std::size_t before = chosen[place];
  std::size_t best = before;
  auto least = badness_of(needs, chosen);
  for (std::size_t candidate = 0; candidate < needs.front().times.size(); ++candidate) {
    chosen[place] = candidate;
    if (const auto badness = badness_of(needs, chosen); badness < least) {
      least = badness;
      best = candidate;
    }
  }
  chosen[place] = best;
  return best != before;
}

}  // namespace

std::vector<std::size_t> cover(std::span<const Need> needs, std::vector<std::size_t> kept,
                               std::size_t most) {
  const std::size_t first_free = kept.size();
  std::vector<std::size_t> chosen = std::move(kept);
  for (;;) {
    const Shortfall shortfall = shortfall_of(needs, chosen);
    if (shortfall.is_tolerable() || (shortfall.unserved == 0 && chosen.size() >= most)) break;
    chosen.push_back(0);
    improve(needs, chosen, chosen.size() - 1);
    // An early choice that was a fair compromise may have become a poor one.
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (std::size_t place = first_free; place < chosen.size(); ++place) {
        has_changed = improve(needs, chosen, place) || has_changed;
      }
    }
  }
  std::ranges::sort(chosen);
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  return chosen;
}

Loss loss_of(std::span<const Need> needs, std::span<const std::size_t> chosen) {
  return shortfall_of(needs, chosen).loss;
}

}  // namespace burnish::bundle
