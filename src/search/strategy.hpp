// A Strategy chooses which configurations to try. It may be asked for many before it is told of
// any, and told in any order.
#pragma once

#include <unordered_set>

#include "measure/trial.hpp"
#include "space/walk.hpp"

namespace burnish {

// All that a strategy learns of a trial.
struct Observation {
  Point point{};
  std::optional<Milliseconds> time{};  // Nothing, if it failed.
  Milliseconds cost{};                 // Of compiling and measuring it.
  bool is_of_earlier_search = false;

  static Observation of(Point point, const Trial& trial);
};

class Strategy : public Pinned {
 public:
  // Never one that it has met. Nothing, if none is left or it must first hear of those pending.
  std::optional<Point> ask();
  // Of a trial that is under way although it was not asked for: the default.
  void expect(const Point& point);
  // Also of trials that were neither asked for nor expected: those that the store holds.
  void tell(const Observation& observation);

  bool has_met(const Point& point) const { return met_.contains(key_of(point)); }
  // If so, each trial that is asked for early is chosen with less knowledge. If not, it only walks,
  // which never repeats, so what it asked for is not kept and `has_met` leaves that out.
  virtual bool learns() const { return true; }
  virtual std::string why_finished() const { return "exhausted"; }

 protected:
  // The space must outlive the strategy. With no seed, `any_unmet` goes in order.
  Strategy(const Space& space, std::optional<std::uint64_t> seed);

  virtual std::optional<Point> propose() = 0;
  virtual void learn(const Observation& /*observation*/) {}

  const Space& space() const { return *space_; }
  Random& random() { return random_; }
  std::span<const Point> pending() const { return pending_; }  // Oldest first.
  std::optional<Point> any_unmet();
  std::optional<Point> any_unmet_neighbour(const Point& centre);

 private:
  const Space* space_;
  Random random_;
  Walk walk_;
  std::unordered_set<std::uint64_t> met_;
  std::vector<Point> pending_;
};

}  // namespace burnish
