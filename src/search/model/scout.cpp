#include "search/model/scout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "space/neighbours.hpp"

namespace burnish {
namespace {

constexpr std::size_t cold_openings = 5;
constexpr std::size_t warm_openings = 9;
constexpr std::size_t most_neighbours = 80;  // Of one configuration.
constexpr std::size_t prospects_kept = 30;
constexpr int climbs = 3;

// The fewest parameters in which it differs from any of the others.
float novelty_of(const Positions& positions, std::span<const Positions> others) {
  auto least = static_cast<int>(positions.size());
  for (const Positions& other : others) {
    least = std::min(least, std::inner_product(positions.begin(), positions.end(), other.begin(), 0,
                                               std::plus(), std::not_equal_to()));
  }
  return static_cast<float>(least);
}

}  // namespace

Scout::Scout(const Space& space, std::size_t kernel, const SearchOptions& options, IsTaken is_taken,
             Random& random)
    : space_(&space.parts()[kernel]),
      is_taken_(std::move(is_taken)),
      random_(&random),
      surrogate_(space, kernel, options, random) {}

bool Scout::is_opening(std::size_t taken) const {
  return taken < std::clamp(surrogate_.favourites().size() / 2, cold_openings, warm_openings);
}

std::optional<Positions> Scout::open(std::span<const Positions> taken) {
  std::optional<Prospect> best;
  const auto offer = [&](const Positions& positions, float promise) {
    if ((!best || promise > best->promise) && !is_taken_(positions)) {
      best = {.positions = positions, .promise = promise};
    }
  };
  float rank = 0;
  for (const Positions& favourite : surrogate_.favourites()) {
    offer(favourite, 1.3F * novelty_of(favourite, taken) -
                         surrogate_.features().oddness(favourite) - std::log(++rank));
  }
  for (int draws = best ? 0 : 20; draws > 0; --draws) {
    const Positions drawn = space_->sample(*random_);
    offer(drawn, novelty_of(drawn, taken) - 4 * surrogate_.features().oddness(drawn));
  }
  return best ? std::optional(best->positions) : std::nullopt;
}

std::optional<Prospect> Scout::search(const Evidence& evidence, std::size_t draws) {
  surrogate_.update(evidence, *random_);
  considered_.clear();
  std::vector<Prospect> earlier = std::exchange(prospects_, {});
  // A history gets near the best, but what differs between problems is often one switch.
  if (random_->between(0, 1) < surrogate_.trust()) {
    consider_neighbours(evidence.observations.front()->point.positions);
    appraise();
    if (!prospects_.empty()) return prospects_.front();
  }
  for (Prospect& prospect : earlier) consider(std::move(prospect.positions));
  const std::span<const Positions> favourites = surrogate_.favourites();
  for (const Positions& favourite : favourites.first(std::min(favourites.size(), prospects_kept))) {
    consider(favourite);
  }
  for (std::size_t at = 0; at < std::min<std::size_t>(3, evidence.observations.size()); ++at) {
    consider_neighbours(evidence.observations[at]->point.positions);
  }
  for (; draws > 0; --draws) consider(space_->sample(*random_));
  appraise();
  if (prospects_.empty()) return std::nullopt;

  std::vector<Positions> climbed;
  for (int climb = 0; climb < climbs; ++climb) {
    for (std::size_t at = 0; at < std::min<std::size_t>(2, prospects_.size()); ++at) {
      if (std::ranges::count(climbed, prospects_[at].positions) > 0) continue;
      consider_neighbours(climbed.emplace_back(prospects_[at].positions));
    }
    appraise();
  }
  prospects_.resize(std::min(prospects_.size(), prospects_kept));
  return prospects_.front();
}

void Scout::consider(Positions positions) {
  Point point{.positions = std::move(positions)};
  if (considered_.insert(key_of(point)).second && !is_taken_(point.positions)) {
    unappraised_.push_back(std::move(point.positions));
  }
}

void Scout::consider_neighbours(const Positions& centre) {
  std::vector<Positions> neighbours = neighbours_of(centre, *space_, *random_);
  for (std::size_t at = 0; at < std::min(neighbours.size(), most_neighbours); ++at) {
    std::swap(neighbours[at], neighbours[at + random_->below(neighbours.size() - at)]);
    consider(std::move(neighbours[at]));
  }
}

void Scout::appraise() {
  if (unappraised_.empty()) return;
  const std::vector<float> promises = surrogate_.promise_of(unappraised_);
  for (std::size_t at = 0; at < promises.size(); ++at) {
    prospects_.push_back({.positions = std::move(unappraised_[at]),
                          .promise = std::isfinite(promises[at]) ? promises[at] : -HUGE_VALF});
  }
  unappraised_.clear();
  std::ranges::stable_sort(prospects_, std::greater(), &Prospect::promise);
}

}  // namespace burnish
