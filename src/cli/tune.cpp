#include <csignal>
#include <iostream>

#include "cli/budget.hpp"
#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "cli/summary.hpp"
#include "cli/table.hpp"
#include "core/format.hpp"
#include "formats/shape_list.hpp"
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

// Each of the file's, with each combination of --dim.
std::vector<ListedShape> shapes_asked_for(const TuneFlags& flags, const Recipe& recipe) {
  const std::vector<Sweep> sweeps = sweeps_of("--dim", flags.problem.dimensions);
  std::vector<ListedShape> shapes;
  for (const ListedShape& listed :
       flags.shapes ? read_shape_list(*flags.shapes, recipe) : std::vector<ListedShape>(1)) {
    std::vector<Sweep> all = sweeps;
    for (const auto& [name, text] : listed.dimensions) {
      if (std::ranges::count(sweeps, name, &Sweep::name) > 0) {
        throw InputError({.file = "--dim"}, formatted("{} is in {} too", name, *flags.shapes));
      }
      all.push_back({.name = name, .values = {text}});
    }
    for (std::vector<Assignment>& dimensions : combinations_of(all, most_shapes, "shape")) {
      shapes.emplace_back(listed).dimensions = std::move(dimensions);
    }
    if (shapes.size() > most_shapes) {
      throw InputError(formatted("that makes more than {} shapes", most_shapes));
    }
  }
  return shapes;
}

// All are checked first, so that a mistake costs no time. The weights of repeats add up.
std::vector<ListedShape> distinct_shapes(std::span<const ListedShape> shapes, const Tuning& tuning,
                                         Selection selection) {
  std::vector<ListedShape> distinct;
  std::map<std::string, std::size_t> places;
  for (const ListedShape& shape : shapes) {
    selection.dimensions = shape.dimensions;
    try {
      const Problem problem = tuning.problem_for(selection);
      const auto [place, is_new] =
          places.try_emplace(formatted("{} {}", format_assignments(problem.shape),
                                       format_assignments(problem.scalars[0])),
                             distinct.size());
      if (is_new) distinct.push_back(shape);
      if (!is_new && shape.weight) *distinct[place->second].weight += *shape.weight;
    } catch (const InputError& error) {
      if (shape.where.file.empty()) throw;
      throw InputError(shape.where, replaced(error.what(), "--dim ", ""));
    }
  }
  return distinct;
}

int status_of(const TuneResult& result) {
  if (!result.ranking.empty()) return exit_success;
  return result.tally.trials() > 0 ? exit_measured_failure : exit_nothing_established;
}

// With the scalars that were given.
std::string label_of_shape(const TuneResult& result) {
  std::vector<NamedValue> values = result.problem.shape;
  std::ranges::copy_if(
      result.problem.scalars[0], std::back_inserter(values), [&](const NamedValue& scalar) {
        return std::ranges::count(result.dimensions, scalar.name, &Assignment::name) > 0;
      });
  return format_assignments(values);
}

void print_winners(std::span<const TuneResult> results, std::size_t wanted,
                   const TuneFlags& flags) {
  Table table{{"Shape", "Trials", "Best", "Configuration"}};
  for (const TuneResult& result : results) {
    const Trial* best = result.ranking.empty() ? nullptr : &result.ranking.front();
    table.push_back({label_of_shape(result), std::to_string(result.tally.trials()),
                     best == nullptr ? "none" : format_time(best->time()),
                     best == nullptr ? "" : label_of(best->kernel, best->parameters)});
  }
  for (const std::string& line : lay_out(table, {1, 2})) std::cout << line << '\n';
  if (results.size() < wanted) {
    std::cout << formatted("\nStopped with {} left; run it again to resume\n",
                           counted(wanted - results.size(), "shape"));
    return;
  }
  std::cout << formatted("\nTo ship them: burnish bundle {}{} -o FILE\n",
                         shell_word(flags.problem.recipe),
                         flags.store == default_store ? "" : " --store " + shell_word(flags.store));
}

void print_problems(std::span<const TuneResult> results, std::size_t wanted, const TuneFlags& flags,
                    Store& store) {
  std::cout << formatted("{{\"shapes\":{},\"problems\":[\n", wanted);
  for (const TuneResult& result : results) {
    if (&result != results.data()) std::cout << ',';
    print_json(std::cout, result, flags, store);
  }
  std::cout << "]}\n";
}

// Gives fewer results than shapes if it is interrupted.
std::vector<TuneResult> tune_each(std::span<const ListedShape> shapes, Tuning& tuning,
                                  const Recipe& recipe, const TuneFlags& flags, Output output,
                                  const Stopwatch& stopwatch) {
  std::vector<TuneResult> results;
  for (std::size_t at = 0; at < shapes.size() && (at == 0 || !is_interrupted); ++at) {
    TuneOptions options = options_for(flags, recipe.preferences);
    options.selection.dimensions = shapes[at].dimensions;
    options.weight = shapes[at].weight;
    Budget budget = budget_for(flags, recipe.preferences, options.strategy,
                               has_groups(selected_kernels(recipe, options.selection)),
                               {.spent = stopwatch.elapsed(), .shapes_left = shapes.size() - at});
    std::vector<Stop> stops;
    stops.push_back(stop_on_interrupt(is_interrupted));
    stops.push_back(std::move(budget.stop));
    options.stop = stop_when_any(std::move(stops));

    ProgressLine progress;
    if (!recipe.preferences.is_quiet) {
      if (shapes.size() > 1) progress.note(formatted("Shape {} of {}", at + 1, shapes.size()));
      options.on_progress = [&](const Progress& state) { progress.show(state); };
      options.on_note = [&](const std::string& note) {
        progress.note(note);
        if (at == 0 && !budget.note.empty()) progress.note(std::exchange(budget.note, ""));
      };
    }
    results.push_back(tuning.run(std::move(options)));
    progress.clear();
    if (output == Output::json) continue;
    print_summary(std::cout, results.back(), flags);
    if (shapes.size() > 1) std::cout << '\n' << std::flush;
  }
  return results;
}

}  // namespace

int run_tune(const TuneFlags& flags, Output output) {
  const Stopwatch stopwatch;
  const Recipe recipe = read_recipe(flags.problem.recipe);
  const Preferences& preferences = recipe.preferences;
  const TuneOptions options = options_for(flags, preferences);
  budget_for(flags, preferences, options.strategy, false, {});  // Refuses a bad one now.
  std::vector<ListedShape> shapes = shapes_asked_for(flags, recipe);
  const bool is_list = flags.shapes || shapes.size() > 1;
  if (preferences.results_file) {
    if (is_list) throw InputError("a T1 file's OutputFile holds one shape, so tune one at a time");
    require_replaceable(*preferences.results_file);
  }
  if (flags.store.empty()) throw InputError({.file = "--store"}, "needs a file's name");
  Store store(flags.store);

  catch_interrupts();
  Tuning tuning(recipe, store, options.selection, options.compile);
  shapes = distinct_shapes(shapes, tuning, options.selection);
  const std::vector<TuneResult> results =
      tune_each(shapes, tuning, recipe, flags, output, stopwatch);

  if (preferences.results_file && results.front().tally.trials() > 0) {
    const Results trials(store, choose_problem(store, {.id = results.front().problem_id}));
    replace_file(*preferences.results_file,
                 [&](std::ostream& out) { write_t4(out, trials, preferences.time_unit); });
  }
  if (output == Output::json && is_list) print_problems(results, shapes.size(), flags, store);
  if (output == Output::json && !is_list) print_json(std::cout, results.front(), flags, store);
  if (output == Output::text && is_list) print_winners(results, shapes.size(), flags);

  int status = results.size() < shapes.size() ? exit_nothing_established : exit_success;
  for (const TuneResult& result : results) status = std::max(status, status_of(result));
  return status;
}

}  // namespace burnish::cli
