// Local search: moves to the first faster neighbour, and starts afresh where there is none.
#include "search/makers.hpp"

namespace burnish {
namespace {

class LocalSearch final : public Strategy {
 public:
  LocalSearch(const Space& space, std::uint64_t seed) : Strategy(space, seed) {}

 protected:
  std::optional<Point> propose() override {
    if (current_ && tries_here_++ < most_tries) {
      if (auto neighbour = any_unmet_neighbour(current_->point)) return neighbour;
    }
    current_.reset();
    return any_unmet();
  }

  void learn(const Observation& observation) override {
    if (!observation.time || (current_ && *current_->time <= *observation.time)) return;
    current_ = observation;
    tries_here_ = 0;
  }

 private:
  static constexpr int most_tries = 100;  // A parameter with very many values has endless ones.

  std::optional<Observation> current_;
  int tries_here_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_local_search(const Space& space, const SearchOptions& options) {
  return std::make_unique<LocalSearch>(space, options.seed);
}

}  // namespace burnish
