#include <atomic>
#include <csignal>
#include <iostream>

#include "api/options.hpp"
#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "core/format.hpp"
#include "present/table.hpp"
#include "recipe/item.hpp"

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

api::TuneOptions options_for(const TuneFlags& flags) {
  const auto& [recipe, device, kernels, dimensions, parameters] = flags.problem;
  return {.trials = count_in("--trials", flags.trials),
          .fraction = share_in("--fraction", flags.fraction),
          .time = time_in("--time", flags.time),
          .target = time_in("--target", flags.target),
          .max_failures = count_in("--max-failures", flags.max_failures),
          .max_failure_fraction = share_in("--max-failure-fraction", flags.max_failure_fraction),
          .plateau = count_in("--plateau", flags.plateau),
          .stops_when_all = api::checked_word("--stop-when", flags.stop_when, {"any", "all"}) == 1,
          .interrupt = &is_interrupted,
          .strategy = word_in("--strategy", flags.strategy),
          .seed = count_in("--seed", flags.seed),
          .device = word_in("--device", device),
          .kernels = kernels,
          .dimensions = lists_in("--dim", dimensions),
          .parameters = table_in("--set", parameters),
          .shapes = flags.shapes,
          .store = flags.store,
          .cache = word_in("--cache", flags.cache),
          .retry = flags.retry,
          .warm_start = !flags.no_warm_start,
          .limits = limits_of(flags.limits)};
}

int status_of(const api::TuneResult& result) {
  if (result.best()) return exit_success;
  return result.trial_count() > 0 ? exit_measured_failure : exit_nothing_established;
}

// Without what all the shapes have in common.
std::string distinguishing_values(const api::TuneResult& result,
                                  std::span<const api::TuneResult> all) {
  std::vector<NamedValue> values = named_values_of(result.dimensions());
  std::erase_if(values, [&](const NamedValue& each) {
    return all.size() > 1 && std::ranges::all_of(all, [&](const api::TuneResult& other) {
             return value_of(other.dimensions()[each.name]) == each.value;
           });
  });
  return format_assignments(values);
}

void print_winners(std::span<const api::TuneResult> results, const TuneFlags& flags) {
  present::Table table{{"Shape", "Trials", "Best", "Configuration"}};
  for (const api::TuneResult& result : results) {
    const std::optional<api::Trial> best = result.best();
    table.push_back({distinguishing_values(result, results), std::to_string(result.trial_count()),
                     best ? format_time(*best->time) : "none", best ? best->text() : ""});
  }
  for (const std::string& line : present::lay_out(table, {1, 2})) std::cout << line << '\n';
  if (const std::size_t left = results.front().shape_count() - results.size(); left > 0) {
    std::cout << formatted("\nStopped with {} left; run it again to resume\n",
                           counted(left, "shape"));
    return;
  }
  std::string arguments = shell_word(flags.problem.recipe);
  if (flags.store != default_store) arguments += " --store " + shell_word(flags.store);
  for (const std::string& pin : flags.problem.parameters) arguments += " --set " + shell_word(pin);
  std::cout << formatted("\nTo ship them: burnish bundle {} -o FILE\n", arguments);
}

void print_problems(std::span<const api::TuneResult> results) {
  std::cout << formatted("{{\"shapes\":{},\"problems\":[\n", results.front().shape_count());
  for (const api::TuneResult& result : results) {
    if (&result != results.data()) std::cout << ',';
    result.write_json(std::cout);
  }
  std::cout << "]}\n";
}

}  // namespace

int run_tune(const TuneFlags& flags, Output output) {
  const api::Recipe recipe = api::Recipe::load(flags.problem.recipe);
  ProgressLine progress;
  api::TuneOptions options = options_for(flags);
  options.observer = progress.observer();
  options.on_result = [&](const api::TuneResult& result) {
    progress.clear();
    if (output == Output::text) {
      std::cout << result.summary() << (result.shape_count() > 1 ? "\n" : "") << std::flush;
    }
  };
  catch_interrupts();
  const std::vector<api::TuneResult> results = api::tune_each(recipe, options);

  const auto has_several = [](const Sweep& sweep) { return sweep.values.size() > 1; };
  const bool is_list =
      flags.shapes ||
      std::ranges::any_of(api::sweeps_from("--dim", options.dimensions), has_several);
  if (output == Output::json && is_list) print_problems(results);
  if (output == Output::json && !is_list) results.front().write_json(std::cout);
  if (output == Output::text && is_list) print_winners(results, flags);

  int status =
      results.size() < results.front().shape_count() ? exit_nothing_established : exit_success;
  for (const api::TuneResult& result : results) status = std::max(status, status_of(result));
  return status;
}

}  // namespace burnish::cli
