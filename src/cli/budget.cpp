#include "cli/budget.hpp"

#include "cli/flags.hpp"
#include "core/format.hpp"

namespace burnish::cli {
namespace {

constexpr std::uint64_t usual_random_trials = 200;
constexpr std::chrono::minutes usual_time{5};

std::vector<Stop> stated_conditions(const TuneFlags& flags, TimeShare share) {
  std::vector<Stop> stops;
  if (flags.target) stops.push_back(stop_at_target(parse_time("--target", *flags.target)));
  if (flags.max_failures) {
    stops.push_back(stop_after_failures(parse_count("--max-failures", *flags.max_failures)));
  }
  if (flags.max_failure_fraction) {
    stops.push_back(stop_at_failure_fraction(
        parse_positive("--max-failure-fraction", *flags.max_failure_fraction, 1)));
  }
  if (flags.plateau) stops.push_back(stop_on_plateau(parse_count("--plateau", *flags.plateau)));
  if (flags.trials) stops.push_back(stop_after_trials(parse_count("--trials", *flags.trials)));
  if (flags.fraction) {
    stops.push_back(stop_after_fraction(parse_positive("--fraction", *flags.fraction, 1)));
  }
  if (flags.time) stops.push_back(stop_after_time(share.of(parse_time("--time", *flags.time))));
  return stops;
}

std::vector<Stop> stated_conditions(const Preferences& preferences, TimeShare share) {
  std::vector<Stop> stops;
  if (preferences.trials) stops.push_back(stop_after_trials(*preferences.trials));
  if (preferences.fraction) stops.push_back(stop_after_fraction(*preferences.fraction));
  if (preferences.time) stops.push_back(stop_after_time(share.of(*preferences.time)));
  return stops;
}

}  // namespace

Budget usual_budget(const std::string& strategy, bool has_groups) {
  if (strategy == "exhaustive") {
    return {.stop = stop_when_any({}), .note = "at the end of the space"};
  }
  if (has_groups) return {.stop = stop_when_any({}), .note = "after the last group"};
  if (strategy != "random") {
    return {.stop = stop_on_convergence(), .note = "when little is left to gain"};
  }
  return {.stop = stop_after_trials(usual_random_trials),
          .note = formatted("after {} trials", usual_random_trials)};
}

Budget budget_for(const TuneFlags& flags, const Preferences& preferences,
                  const std::string& strategy, bool has_groups, TimeShare share) {
  const bool needs_all = parse_word("--stop-when", flags.stop_when, {"any", "all"}) == 1;
  std::vector<Stop> stops = stated_conditions(flags, share);
  if (stops.empty()) stops = stated_conditions(preferences, share);
  if (!stops.empty()) {
    return {.stop = needs_all ? stop_when_all(std::move(stops)) : stop_when_any(std::move(stops))};
  }

  auto [stop, when] = usual_budget(strategy, has_groups);
  stops.push_back(std::move(stop));
  if (strategy != "exhaustive") {
    stops.push_back(stop_after_time(usual_time));
    when += formatted(", or after {} minutes", usual_time.count());
  }
  return {.stop = stop_when_any(std::move(stops)),
          .note = formatted("No budget given: stopping {} (see --trials and --time)", when)};
}

}  // namespace burnish::cli
