#include "search/strategy.hpp"

#include <algorithm>

#include "space/neighbours.hpp"

namespace burnish {

Observation Observation::of(Point point, const Trial& trial) {
  return {.point = std::move(point),
          .time = trial.search_time(),
          .cost = trial.compile_time + trial.measure_time,
          .is_of_earlier_search = trial.is_of_earlier_search};
}

Strategy::Strategy(const Space& space, std::optional<std::uint64_t> seed)
    : space_(&space), random_(~seed.value_or(0)), walk_(space, seed) {}

std::optional<Point> Strategy::ask() {
  std::optional<Point> point = propose();
  if (!point) return std::nullopt;
  if (learns()) met_.insert(key_of(*point));
  pending_.push_back(*point);
  return point;
}

void Strategy::expect(const Point& point) {
  met_.insert(key_of(point));
  pending_.push_back(point);
}

void Strategy::tell(const Observation& observation) {
  if (std::erase(pending_, observation.point) == 0) met_.insert(key_of(observation.point));
  learn(observation);
}

std::optional<Point> Strategy::any_unmet() {
  std::optional<Point> point = walk_.next();
  while (point && has_met(*point)) point = walk_.next();
  return point;
}

std::optional<Point> Strategy::any_unmet_neighbour(const Point& centre) {
  std::vector<Point> unmet;
  for (Positions& positions :
       neighbours_of(centre.positions, space_->parts()[centre.kernel], random_)) {
    Point point{.kernel = centre.kernel, .positions = std::move(positions)};
    if (!has_met(point)) unmet.push_back(std::move(point));
  }
  if (unmet.empty()) return std::nullopt;
  return unmet[random_.below(unmet.size())];
}

}  // namespace burnish
