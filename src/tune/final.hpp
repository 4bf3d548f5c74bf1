// The final: the search's fastest candidates and the default are timed again, taking turns, so
// that neither a cold clock nor a lucky sample picks the winner.
#pragma once

#include "tune/runner.hpp"
#include "tune/tally.hpp"

namespace burnish {

std::vector<Trial> choose_finalists(const Tally& tally, const std::optional<Trial>& default_trial);

// For one round; and the same finalists, less the slowest but the default, to fit a time.
Seconds least_final_time(std::span<const Trial> finalists);
void trim_finalists(std::vector<Trial>& finalists, Seconds time_left,
                    const std::optional<Trial>& default_trial);

// Whether these were all timed in one final, by an earlier run.
bool have_met_before(std::span<const Trial> finalists);

// Gives each finalist its final samples, or stops at the first that fails and gives it that
// verdict. One for which there is no room beside the others is left as it was.
// `time_left` says how long there is, if there is a limit.
void hold_final(Runner& runner, std::span<Trial> finalists, std::span<const Candidate> candidates,
                const std::function<std::optional<Seconds>()>& time_left);

}  // namespace burnish
