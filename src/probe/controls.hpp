// Deliberate bugs, which the checks must reject if their word is to count.
#pragma once

#include "probe/evidence.hpp"
#include "probe/gauntlet.hpp"

namespace burnish::probe {

// The positive control, then the recipe's mutations and the built-in controls.
std::vector<Control> run_controls(Gauntlet& gauntlet);

// The same, for a probe that did not get so far.
std::vector<Control> skipped_controls(Testbed& base, const std::optional<Failure>& failure);

}  // namespace burnish::probe
