// The default strategy. Each kernel has a model of its own, and the most promising offer is taken.
#include <algorithm>

#include "search/makers.hpp"
#include "search/model/scores.hpp"
#include "search/model/scout.hpp"
#include "space/neighbours.hpp"

namespace burnish {
namespace {

constexpr std::size_t draws_in_all = 200;
constexpr std::size_t most_pending_modelled = 64;
constexpr std::size_t fewest_modelled = 12;  // Of a kernel that has had as many.

class ModelSearch final : public Strategy {
 public:
  ModelSearch(const Space& space, const SearchOptions& options)
      : Strategy(space, options.seed), settings_(options.model), kernels_(space.parts().size()) {
    for (std::size_t kernel = 0; kernel < kernels_.size(); ++kernel) {
      if (space.parts()[kernel].size() <= 1) continue;
      const auto is_taken = [this, kernel](const Positions& positions) {
        return has_met({.kernel = kernel, .positions = positions});
      };
      kernels_[kernel].scout.emplace(space, kernel, options, is_taken, random());
    }
  }

 protected:
  std::optional<Point> propose() override {
    std::optional<Point> point = open(false);
    if (!point && space_may_have_grown_) point = best_with_untried_value();
    if (!point) point = most_promising();
    if (!point) point = open(true);  // Many are pending, and too few have ended to model.
    return point ? point : any_unmet();
  }

  void learn(const Observation& observation) override {
    KernelState& kernel = kernels_[observation.point.kernel];
    const auto speed = [&](std::uint32_t at) { return speed_of(kernel.observations[at].time); };
    const auto place = std::ranges::upper_bound(kernel.fastest_first, speed_of(observation.time),
                                                std::greater(), speed);
    kernel.fastest_first.insert(place, kernel.observations.size());
    kernel.observations.push_back(observation);
    ++observed_;
    space_may_have_grown_ = space_may_have_grown_ || observation.is_of_earlier_search;
  }

 private:
  struct KernelState {
    std::optional<Scout> scout;  // Unless it has nothing to choose between.
    std::vector<Observation> observations;
    std::vector<std::uint32_t> fastest_first;
  };

  std::vector<Positions> pending_of(std::size_t kernel) const {
    std::vector<Positions> positions;
    for (const Point& point : pending()) {
      if (point.kernel == kernel) positions.push_back(point.positions);
    }
    return positions;
  }

  // The kernels take turns.
  std::optional<Point> open(bool is_forced) {
    for (std::size_t turns = 0; turns < kernels_.size(); ++turns) {
      const std::size_t kernel = turn_++ % kernels_.size();
      auto& [scout, observations, fastest_first] = kernels_[kernel];
      if (space().parts()[kernel].size() == 1) {
        Point only{.kernel = kernel, .positions = space().parts()[kernel].defaults()};
        if (!has_met(only)) return only;
      }
      std::vector<Positions> taken = pending_of(kernel);
      if (!scout || !(is_forced ? observations.size() < 2
                                : scout->is_opening(observations.size() + taken.size()))) {
        continue;
      }
      for (const Observation& observation : observations) {
        taken.push_back(observation.point.positions);
      }
      if (auto positions = scout->open(taken)) {
        return Point{.kernel = kernel, .positions = std::move(*positions)};
      }
    }
    return std::nullopt;
  }

  // Whoever adds a value wants it tried, whatever the model makes of the values beside it.
  std::optional<Point> best_with_untried_value() {
    for (std::size_t kernel = 0; kernel < kernels_.size(); ++kernel) {
      const auto& [scout, observations, fastest_first] = kernels_[kernel];
      if (observations.empty()) continue;
      std::vector<Positions> taken = pending_of(kernel);
      for (const Observation& observation : observations) {
        taken.push_back(observation.point.positions);
      }
      const Positions& best = observations[fastest_first.front()].point.positions;
      if (auto positions =
              neighbour_with_new_value(best, taken, space().parts()[kernel], random())) {
        return Point{.kernel = kernel, .positions = std::move(*positions)};
      }
    }
    space_may_have_grown_ = false;
    return std::nullopt;
  }

  std::vector<Evidence> gather_evidence() const {
    std::vector<Evidence> all;
    std::vector<double> speeds;
    for (const auto& [scout, observations, fastest_first] : kernels_) {
      std::vector<Positions> pending = pending_of(all.size());
      pending.resize(std::min(pending.size(), most_pending_modelled));
      Evidence& evidence =
          all.emplace_back(Evidence{.pending = std::move(pending), .trials = observations.size()});
      const std::size_t share =
          most_modelled * observations.size() / std::max(observed_, most_modelled);
      for (const std::size_t at :
           choose_modelled(observations.size(), std::max(share, fewest_modelled))) {
        speeds.push_back(
            speed_of(evidence.observations.emplace_back(&observations[fastest_first[at]])->time));
      }
    }
    const std::vector<float> scores = scores_of(speeds, settings_);
    auto next = scores.begin();
    for (Evidence& evidence : all) {
      evidence.scores.assign(next, next + std::ssize(evidence.observations));
      next += std::ssize(evidence.observations);
    }
    return all;
  }

  std::optional<Point> most_promising() {
    const std::vector<Evidence> evidence = gather_evidence();
    const std::size_t draws = std::max<std::size_t>(draws_in_all / kernels_.size(), 30);
    std::optional<Point> best;
    float most = 0;
    for (std::size_t kernel = 0; kernel < kernels_.size(); ++kernel) {
      if (!kernels_[kernel].scout || evidence[kernel].trials < 2) continue;
      std::optional<Prospect> prospect = kernels_[kernel].scout->search(evidence[kernel], draws);
      if (!prospect || (best && prospect->promise <= most)) continue;
      most = prospect->promise;
      best = {.kernel = kernel, .positions = std::move(prospect->positions)};
    }
    return best;
  }

  ModelSettings settings_;
  std::vector<KernelState> kernels_;
  std::size_t observed_ = 0;
  std::size_t turn_ = 0;
  bool space_may_have_grown_ = false;
};

}  // namespace

std::unique_ptr<Strategy> make_model_search(const Space& space, const SearchOptions& options) {
  return std::make_unique<ModelSearch>(space, options);
}

}  // namespace burnish
