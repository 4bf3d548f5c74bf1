// Finds the rates at which the formula best gives measured times.
#pragma once

#include <cstdint>

#include "runtime/cost_model.hpp"

namespace burnish::bundle {

struct WorkDone {
  runtime::Work work{};
  double cycles = 0;
};

enum class Latency : std::uint8_t { exposed, hidden_by_waves };  // A CPU's, and a GPU's.

// By least squares on the logarithm of the time. A term that does not help gets no rate.
runtime::Rates fit_rates(std::span<const WorkDone> samples, double units, Latency latency);

}  // namespace burnish::bundle
