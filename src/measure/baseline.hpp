// What a right answer is, beyond the expected values: how close is close enough.
#pragma once

#include "measure/compare.hpp"
#include "measure/fixture.hpp"

namespace burnish {

struct Expectation {
  Tolerance tolerance{};
  double peak = 0;          // The largest finite magnitude expected.
  std::string caveat{};     // Why a pass proves less than it seems to, if it does.
  std::string objection{};  // Why it proves nothing, if so: an InputError's text.
};

struct Baseline {
  std::vector<Expectation> buffers{};  // One for each of the workload's; an input's is exact.
  Seconds reference_time{};
};

// Derives the tolerances that the recipe leaves out, and objects to one that would pass zeros.
std::vector<Expectation> derive_expectations(const Workload& workload, const Fixture& fixture);

}  // namespace burnish
