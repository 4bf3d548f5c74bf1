// When a candidate has been timed enough.
#pragma once

#include "measure/trial.hpp"

namespace burnish {

struct SamplingPlan {
  std::optional<Milliseconds> best{};  // The time to beat.
  std::size_t exact_count = 0;         // If not zero, this many samples whatever they show.
  bool warms_up = false;               // With a run that does not count.
  bool includes_transfers = false;  // By the host's clock: inputs in, the launch, and outputs out.
  bool times_preparation = false;
};

// `checked_run` is how long its checked run took by the host's clock.
bool has_enough_samples(const Samples& samples, const SamplingPlan& plan, Seconds checked_run);

}  // namespace burnish
