#include <csignal>
#include <iostream>

#include "cli/budget.hpp"
#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "cli/summary.hpp"
#include "formats/t4.hpp"

namespace burnish::cli {
namespace {

std::atomic<bool> is_interrupted{false};  // NOLINT(*-non-const-global-variables): for the handler.

// The first signal ends the run in good order; a second kills it.
void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { is_interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

TuneOptions options_for(const TuneFlags& flags, const Preferences& preferences) {
  if (!flags.strategy && preferences.strategy_refusal) {
    throw InputError(*preferences.strategy_refusal);
  }
  TuneOptions options{
      .selection = selection_of(flags.problem),
      .strategy =
          parse_strategy(flags.strategy.value_or(preferences.strategy.value_or(default_strategy))),
      .seed = flags.seed ? parse_count("--seed", *flags.seed, 0) : preferences.seed.value_or(0),
      .starts_warm = !flags.no_warm_start,
      .retry = flags.retry ? Retry::failures : Retry::nothing};
  if (flags.cache) options.cache = parse_cache(*flags.cache);
  options.timeout = timeout_of(flags.limits);
  options.compile = compile_options_of(flags.limits);
  return options;
}

// A T1 file names it, and may well name what another tuner wrote there.
void require_replaceable(const Path& results_file) {
  const Path folder = absolute(results_file).parent_path();
  if (!is_directory(folder)) {
    throw InputError({.file = results_file.string()}, "the OutputFile's folder does not exist");
  }
  if (!exists(results_file) || is_our_t4(results_file)) return;
  throw InputError(
      {.file = results_file.string()},
      "the OutputFile exists, and Burnish did not write it all; move it, or name another");
}

}  // namespace

int run_tune(const TuneFlags& flags, Output output) {
  const Recipe recipe = read_recipe(flags.problem.recipe);
  const Preferences& preferences = recipe.preferences;
  TuneOptions options = options_for(flags, preferences);
  Budget budget = budget_for(flags, preferences, options.strategy,
                             has_groups(selected_kernels(recipe, options.selection)));
  std::vector<Stop> stops;
  stops.push_back(stop_on_interrupt(is_interrupted));
  stops.push_back(std::move(budget.stop));
  options.stop = stop_when_any(std::move(stops));
  if (preferences.results_file) require_replaceable(*preferences.results_file);
  if (flags.store.empty()) throw InputError({.file = "--store"}, "needs a file's name");
  Store store(flags.store);

  ProgressLine progress;
  if (!preferences.is_quiet) {
    options.on_progress = [&](const Progress& state) { progress.show(state); };
    options.on_note = [&](const std::string& note) {
      progress.note(note);
      if (!budget.note.empty()) progress.note(std::exchange(budget.note, ""));
    };
  }
  catch_interrupts();
  const TuneResult result = tune(recipe, store, std::move(options));
  progress.clear();
  if (preferences.results_file && result.tally.trials() > 0) {
    const Results results(store, choose_problem(store, {.id = result.problem_id}));
    replace_file(*preferences.results_file,
                 [&](std::ostream& out) { write_t4(out, results, preferences.time_unit); });
  }

  if (output == Output::json) {
    print_json(std::cout, result, flags, store);
  } else {
    print_summary(std::cout, result, flags);
  }
  if (!result.ranking.empty()) return exit_success;
  return result.tally.trials() > 0 ? exit_measured_failure : exit_nothing_established;
}

}  // namespace burnish::cli
