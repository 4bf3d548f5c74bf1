// Carries what the formula missed at measured shapes over to the shapes near them, by regression
// with a Gaussian process.
#pragma once

#include <map>

#include "runtime/cost_model.hpp"

namespace burnish::bundle {

// One entry's, by shape: the logarithm of its time over what the formula gives.
struct Residuals {
  std::map<std::size_t, double> logs{};
  bool has_formula = true;  // If not, they are of the time itself, and have a trend.
};

struct Smoothing {
  std::vector<double> scales{};  // The Atlas's.
  // Each over the variance of the signal: for what a shape does to all entries, and to one.
  double common_noise = 0.01;
  double own_noise = 0.01;
};

// That under which the residuals are most likely.
Smoothing choose_smoothing(std::span<const runtime::Place> places,
                           std::span<const Residuals> entries);

std::vector<runtime::Correction> fit_corrections(std::span<const runtime::Place> places,
                                                 std::span<const Residuals> entries,
                                                 const Smoothing& smoothing);

}  // namespace burnish::bundle
