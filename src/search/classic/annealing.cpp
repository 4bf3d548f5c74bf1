// Simulated annealing: a walk between neighbours that takes a slower one less readily as it cools.
#include <cmath>

#include "search/makers.hpp"

namespace burnish {
namespace {

// A temperature is the log of a slow-down that is taken with a chance of 1/e.
constexpr double hottest = 0.3;
constexpr double coldest = 0.01;
constexpr double cooling = 0.96;

class Annealing final : public Strategy {
 public:
  Annealing(const Space& space, std::uint64_t seed) : Strategy(space, seed) {}

 protected:
  std::optional<Point> propose() override {
    if (current_) {
      if (auto neighbour = any_unmet_neighbour(current_->point)) return neighbour;
    }
    current_.reset();
    return any_unmet();
  }

  void learn(const Observation& observation) override {
    temperature_ *= cooling;
    if (temperature_ < coldest) {  // Start afresh, which can also reach another kernel.
      temperature_ = hottest;
      current_.reset();
    } else if (observation.time && (!current_ || takes(*observation.time / *current_->time))) {
      current_ = observation;
    }
  }

 private:
  bool takes(double slow_down) {
    return random().between(0, 1) < std::pow(slow_down, -1 / temperature_);
  }

  std::optional<Observation> current_;
  double temperature_ = hottest;
};

}  // namespace

std::unique_ptr<Strategy> make_annealing(const Space& space, const SearchOptions& options) {
  return std::make_unique<Annealing>(space, options.seed);
}

}  // namespace burnish
