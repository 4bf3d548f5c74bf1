// A steady-state genetic algorithm: each result joins the population if it beats the slowest.
#include <algorithm>

#include "search/makers.hpp"

namespace burnish {
namespace {

constexpr std::size_t population_size = 16;
constexpr double mutation_chance = 0.3;
constexpr int attempts = 10;

class Genetic final : public Strategy {
 public:
  Genetic(const Space& space, std::uint64_t seed) : Strategy(space, seed) {}

 protected:
  std::optional<Point> propose() override {
    for (int left = attempts; left > 0 && population_.size() == population_size; --left) {
      const Point& mother = select();
      Point child = cross(mother, select());
      if (!has_met(child) && random().between(0, 1) > mutation_chance) return child;
      if (auto mutant = any_unmet_neighbour(child)) return mutant;
    }
    return any_unmet();
  }

  void learn(const Observation& observation) override {
    if (!observation.time) return;
    population_.insert(
        std::ranges::upper_bound(population_, observation.time, {}, &Observation::time),
        observation);
    if (population_.size() > population_size) population_.pop_back();
  }

 private:
  const Point& select() {  // The faster of two.
    return population_[std::min(random().below(population_size), random().below(population_size))]
        .point;
  }

  Point cross(Point child, const Point& father) {
    if (father.kernel != child.kernel) return child;
    Positions mixed = child.positions;
    for (std::size_t axis = 0; axis < mixed.size(); ++axis) {
      if (random().below(2) == 0) mixed[axis] = father.positions[axis];
    }
    child.positions = space().parts()[child.kernel].snap(mixed).value_or(child.positions);
    return child;
  }

  std::vector<Observation> population_;  // Fastest first.
};

}  // namespace

std::unique_ptr<Strategy> make_genetic_search(const Space& space, const SearchOptions& options) {
  return std::make_unique<Genetic>(space, options.seed);
}

}  // namespace burnish
