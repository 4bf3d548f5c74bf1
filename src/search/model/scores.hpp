// Turns times into the scores that are modelled. Times span orders of magnitude, and only the
// fastest matter.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/time.hpp"
#include "search/model/settings.hpp"

namespace burnish {

constexpr std::size_t most_modelled = 176;

// Zero for a failure.
double speed_of(std::optional<Milliseconds> time);

// Higher is faster; their mean is zero and their deviation one. A failure scores as the slowest.
std::vector<float> scores_of(std::span<const double> speeds, const ModelSettings& settings);

// Of items that are sorted fastest first, those to model: all the fastest, and a spread of the
// rest. It bounds the time that a proposal takes.
std::vector<std::size_t> choose_modelled(std::size_t count, std::size_t most);

}  // namespace burnish
