// Tunes groups of parameters one after another, each with the others held at their best so far.
#include <algorithm>

#include "search/makers.hpp"
#include "search/stop.hpp"

namespace burnish {
namespace {

struct Round {
  std::size_t kernel = 0;
  std::vector<std::string> parameters{};
};

// The parameters that a kernel's groups leave out make a last group.
std::vector<Round> rounds_of(const Space& space) {
  std::vector<Round> rounds;
  for (std::size_t kernel = 0; kernel < space.kernels().size(); ++kernel) {
    if (space.parts()[kernel].size() == 0) continue;
    std::vector<std::string> rest = names_of(space.parts()[kernel].axes());
    const auto& groups = space.kernels()[kernel].groups;
    for (const std::vector<std::string>& group : groups) {
      rounds.push_back({.kernel = kernel, .parameters = group});
      for (const std::string& name : group) std::erase(rest, name);
    }
    if (groups.empty() || !rest.empty()) rounds.push_back({.kernel = kernel, .parameters = rest});
  }
  return rounds;
}

// A round depends only on the results that lie in it, so a resumed run retraces the same rounds.
class Grouped final : public Strategy {
 public:
  Grouped(Maker maker, const Space& space, const SearchOptions& options)
      : Strategy(space, options.seed),
        maker_(maker),
        options_(options),
        rounds_(rounds_of(space)) {}

  std::string why_finished() const override { return was_cut_short_ ? "last_group" : "exhausted"; }

 protected:
  std::optional<Point> propose() override {
    while (inner_ || begin_round()) {
      if (wants_more()) {
        if (const std::optional<Point> point = inner_->ask()) return widened(*point);
      }
      if (!pending().empty()) break;
      was_cut_short_ = was_cut_short_ || static_cast<Exact>(told_) < slice_->size();
      inner_.reset();
    }
    return std::nullopt;
  }

  void learn(const Observation& observation) override {
    observations_.push_back(observation);
    if (inner_) pass_on(observation);
  }

 private:
  bool wants_more() const {
    return !convergence_.is_reached() && told_ + pending().size() < share_;
  }

  // All that the later rounds do not need: each gets an even share, unless it is smaller than that.
  std::uint64_t share_of_budget() const {
    if (!options_.trials || begun_ + 1 == rounds_.size()) return ~std::uint64_t{0};
    std::uint64_t left = *options_.trials - std::min(spent_, *options_.trials);
    const std::uint64_t even = left / (rounds_.size() - begun_);
    for (const auto& [kernel, parameters] : std::span(rounds_).subspan(begun_ + 1)) {
      const KernelSpace& part = space().parts()[kernel];
      const Exact size = part.slice(part.defaults(), parameters).size();
      left -= static_cast<std::uint64_t>(std::min(size - 1, static_cast<Exact>(even)));
    }
    return left;
  }

  bool begin_round() {
    if (begun_ == rounds_.size()) return false;
    const Round& round = rounds_[begun_];
    const KernelSpace& part = space().parts()[round.kernel];
    if (begun_ == 0 || held_.kernel != round.kernel) {
      held_ = {.kernel = round.kernel, .positions = part.defaults()};
    }
    const auto kernel = space().kernels().subspan(round.kernel, 1);
    slice_.emplace(kernel, std::vector{part.slice(held_.positions, round.parameters)});

    // Rounds share their starting point.
    spent_ += std::max<std::uint64_t>(std::exchange(told_, 0), 1) - 1;
    share_ = share_of_budget();
    const bool runs_on = options_.trials || options_.strategy == "exhaustive";
    convergence_ = runs_on ? Convergence() : Convergence(slice_->size());
    best_time_.reset();
    ++begun_;

    inner_ = maker_(*slice_, options_);
    for (const Observation& observation : observations_) pass_on(observation);
    for (const Point& point : pending()) {
      if (const auto inside = narrowed(point)) inner_->expect(*inside);
    }
    return true;
  }

  void pass_on(const Observation& observation) {
    const std::optional<Point> inside = narrowed(observation.point);
    if (!inside) return;
    Observation moved = observation;
    moved.point = *inside;
    inner_->tell(moved);
    ++told_;
    convergence_.update(observation.time, observation.is_of_earlier_search);
    if (!observation.time || (best_time_ && *best_time_ <= *observation.time)) return;
    best_time_ = observation.time;
    held_ = observation.point;
  }

  std::optional<Point> narrowed(const Point& point) const {
    const auto [kernel, parameters] = space().at(point);
    return slice_->find(kernel->name, parameters);
  }

  Point widened(const Point& point) const {
    const auto [kernel, parameters] = slice_->at(point);
    return *space().find(kernel->name, parameters);
  }

  Maker maker_;
  SearchOptions options_;
  std::vector<Round> rounds_;
  std::vector<Observation> observations_;
  std::size_t begun_ = 0;
  std::uint64_t spent_ = 0;  // On the earlier rounds.
  bool was_cut_short_ = false;

  // Of the current round.
  std::optional<Space> slice_;
  std::unique_ptr<Strategy> inner_;
  Point held_;
  std::optional<Milliseconds> best_time_;
  Convergence convergence_;
  std::uint64_t told_ = 0;
  std::uint64_t share_ = ~std::uint64_t{0};
};

}  // namespace

std::unique_ptr<Strategy> make_grouped(Maker maker, const Space& space,
                                       const SearchOptions& options) {
  return std::make_unique<Grouped>(maker, space, options);
}

}  // namespace burnish
