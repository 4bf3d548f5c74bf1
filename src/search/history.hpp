// Trials of related problems: another shape, another device, an earlier source. They say where to
// look first, and are never results.
#pragma once

#include "space/space.hpp"

namespace burnish {

struct PastTrial {
  std::string kernel{};
  std::vector<NamedValue> parameters{};
  std::optional<Milliseconds> time{};  // Nothing, if it failed.
};

// Times compare only within a run.
using PastRun = std::vector<PastTrial>;
using History = std::vector<PastRun>;

struct Precedent {
  Positions positions{};  // Not always valid here.
  double speed = 0;       // From zero, for a failure, to one, for its run's fastest.
};

// What the history says of one kernel, fastest first. A number that a parameter no longer has
// becomes its nearest, and a new parameter takes its default.
std::vector<Precedent> precedents_for(const Space& space, std::size_t kernel,
                                      const History& history);

}  // namespace burnish
