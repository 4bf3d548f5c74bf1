#include <csignal>
#include <iostream>

#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "cli/summary.hpp"
#include "core/format.hpp"
#include "search/strategy.hpp"

namespace burnish::cli {
namespace {

constexpr std::uint64_t default_trials = 200;
constexpr std::chrono::minutes default_time{5};

std::atomic<bool> is_interrupted{false};  // NOLINT(*-non-const-global-variables): for the handler.

// The first signal ends the run in good order; a second kills it.
void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { is_interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

std::vector<Stop> stated_conditions(const TuneFlags& flags) {
  std::vector<Stop> stops;
  if (flags.target) stops.push_back(stop_at_target(parse_time("--target", *flags.target)));
  if (flags.max_failures) {
    stops.push_back(stop_after_failures(parse_count("--max-failures", *flags.max_failures)));
  }
  if (flags.max_failure_fraction) {
    stops.push_back(stop_at_failure_fraction(
        parse_fraction("--max-failure-fraction", *flags.max_failure_fraction)));
  }
  if (flags.plateau) stops.push_back(stop_on_plateau(parse_count("--plateau", *flags.plateau)));
  if (flags.trials) stops.push_back(stop_after_trials(parse_count("--trials", *flags.trials)));
  if (flags.fraction) {
    stops.push_back(stop_after_fraction(parse_fraction("--fraction", *flags.fraction)));
  }
  if (flags.time) stops.push_back(stop_after_time(parse_time("--time", *flags.time)));
  return stops;
}

// `note` is set if we had to choose the budget.
Stop stop_for(const TuneFlags& flags, std::string& note) {
  const bool needs_all = parse_word("--stop-when", flags.stop_when, {"any", "all"}) == 1;
  std::vector<Stop> stated = stated_conditions(flags);
  std::vector<Stop> stops;
  stops.push_back(stop_on_interrupt(is_interrupted));
  if (!stated.empty()) {
    stops.push_back(needs_all ? stop_when_all(std::move(stated))
                              : stop_when_any(std::move(stated)));
  } else if (flags.strategy == "exhaustive") {
    note = "No budget given: trying every configuration";
  } else {
    note = formatted(
        "No budget given: stopping after {} trials or {} minutes (see --trials and --time)",
        default_trials, default_time.count());
    stops.push_back(stop_after_trials(default_trials));
    stops.push_back(stop_after_time(default_time));
  }
  return stop_when_any(std::move(stops));
}

TuneOptions options_for(const TuneFlags& flags) {
  constexpr std::uint64_t most_jobs = 1024;

  TuneOptions options{.selection = selection_of(flags.problem),

                      .seed = parse_count("--seed", flags.seed, 0),
                      .retry = flags.retry ? Retry::failures : Retry::nothing};
  if (flags.strategy) {
    parse_word("--strategy", *flags.strategy, {strategy_names().begin(), strategy_names().end()});
    options.strategy = *flags.strategy;
  }
  if (flags.cache) {
    options.cache = static_cast<CacheState>(parse_word("--cache", *flags.cache, {"warm", "cold"}));
  }
  if (flags.timeout) options.timeout = parse_time("--timeout", *flags.timeout);
  if (flags.jobs) options.compile.jobs = parse_count("--jobs", *flags.jobs, 1, most_jobs);
  if (flags.compile_timeout) {
    options.compile.timeout = parse_time("--compile-timeout", *flags.compile_timeout);
  }
  if (flags.compile_memory) {
    options.compile.memory_bytes =
        parse_count("--compile-memory", *flags.compile_memory, 1, 1U << 30) << 20;
  }
  return options;
}

}  // namespace

int run_tune(const TuneFlags& flags, Output output) {
  TuneOptions options = options_for(flags);
  std::string budget_note;
  options.stop = stop_for(flags, budget_note);
  const Recipe recipe = read_recipe(flags.problem.recipe);
  if (flags.store.empty()) throw InputError({.file = "--store"}, "needs a file's name");
  Store store(flags.store);

  ProgressLine progress;
  options.on_progress = [&](const Progress& state) { progress.show(state); };
  options.on_note = [&](const std::string& note) {
    progress.note(note);
    if (!budget_note.empty()) progress.note(std::exchange(budget_note, ""));
  };
  catch_interrupts();
  const TuneResult result = tune(recipe, store, std::move(options));
  progress.clear();

  if (output == Output::json) {
    print_json(std::cout, result, flags, store);
  } else {
    print_summary(std::cout, result, flags);
  }
  if (!result.ranking.empty()) return exit_success;
  return result.tally.trials() > 0 ? exit_measured_failure : exit_nothing_established;
}

}  // namespace burnish::cli
