
#include "burnish/api/tune.hpp"

#include "api/budget.hpp"
#include "api/options.hpp"
#include "api/ready_recipe.hpp"
#include "api/steering.hpp"
#include "api/tune_result.hpp"
#include "core/format.hpp"
#include "formats/shape_list.hpp"
#include "formats/t4.hpp"
#include "worker/command.hpp"

namespace burnish::api {
namespace {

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
std::vector<ListedShape> shapes_asked_for(const TuneOptions& options,
                                          const burnish::Recipe& recipe) {
  const std::vector<Sweep> sweeps = sweeps_from("--dim", options.dimensions);
  std::vector<ListedShape> shapes;
  for (const ListedShape& listed :
       options.shapes ? read_shape_list(*options.shapes, recipe) : std::vector<ListedShape>(1)) {
    std::vector<Sweep> all = sweeps;
    for (const auto& [name, text] : listed.dimensions) {
      if (std::ranges::count(sweeps, name, &Sweep::name) > 0) {
        throw InputError({.file = "--dim"},
                         formatted("{} is in {} too", name, options.shapes->string()));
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

present::Rerun rerun_of(const ReadyRecipe& recipe, const TuneOptions& options) {
  if (!recipe.is_file()) return {};
  present::Rerun rerun{.command = formatted("{} tune {}", shell_word(command_name()),
                                            shell_word(recipe->argument()))};
  const auto& [jobs, timeout, compile_timeout, compile_memory_mb] = options.limits;
  if (options.store != default_store) rerun.flags.emplace_back("--store", options.store);
  if (!options.cache.empty()) rerun.flags.emplace_back("--cache", options.cache);
  if (timeout) rerun.flags.emplace_back("--timeout", formatted("{}s", timeout->count()));
  if (compile_timeout) {
    rerun.flags.emplace_back("--compile-timeout", formatted("{}s", compile_timeout->count()));
  }
  if (compile_memory_mb) {
    rerun.flags.emplace_back("--compile-memory", std::to_string(*compile_memory_mb));
  }
  return rerun;
}

class TuneJob {
 public:
  TuneJob(const Recipe& recipe, const TuneOptions& options)
      : options_(&options), recipe_(recipe, options.kernels), preferences_(&recipe_->preferences) {
    budget_for(options, nullptr, *preferences_, settings().strategy, false,
               {});  // Refuses a bad one now.
    shapes_ = shapes_asked_for(options, *recipe_);
    if (preferences_->results_file) {
      if (is_list()) {
        throw InputError("a T1 file's OutputFile holds one shape, so tune one at a time");
      }
      require_replaceable(*preferences_->results_file);
    }
    if (options.store.empty()) throw InputError({.file = "--store"}, "needs a file's name");
  }

  bool is_list() const { return options_->shapes || shapes_.size() > 1; }

  std::vector<TuneResult> run() {
    const auto store = std::make_shared<Store>(options_->store);
    const burnish::TuneOptions first = settings();
    Tuning tuning(*recipe_, *store, first.selection, first.compile);
    shapes_ = distinct_shapes(shapes_, tuning, first.selection);

    std::vector<TuneResult> results;
    for (std::size_t at = 0; at < shapes_.size() && (at == 0 || !is_interrupted()); ++at) {
      const auto state = std::make_shared<TuneResult::State>(
          TuneResult::State{.recipe = recipe_.share(),
                            .store = store,
                            .result = tune_shape(tuning, at),
                            .rerun = rerun_of(recipe_, *options_),
                            .shape_count = shapes_.size()});
      results.emplace_back(state);
      if (options_->on_result) options_->on_result(results.back());
      write_results_file(*store, state->result);
    }
    return results;
  }

 private:
  bool is_interrupted() const { return options_->interrupt != nullptr && *options_->interrupt; }

  // All that is the same for every shape.
  burnish::TuneOptions settings() const {
    const TuneOptions& options = *options_;
    if (options.propose && !options.strategy.empty()) {
      throw InputError("give a strategy's name or a callback, not both");
    }
    if (options.strategy.empty() && !options.propose && preferences_->strategy_refusal) {
      throw InputError(*preferences_->strategy_refusal);
    }
    burnish::TuneOptions settings{
        .selection = selection_from(options.device, options.kernels, options.parameters),
        .strategy = options.strategy.empty() ? preferences_->strategy.value_or(default_strategy)
                                             : options.strategy,
        .seed = options.seed.value_or(preferences_->seed.value_or(0)),
        .starts_warm = options.warm_start,
        .retry = options.retry ? Retry::failures : Retry::nothing,
        .cache = cache_from(options.cache),
        .timeout = timeout_from(options.limits),
        .compile = compile_options_from(options.limits, options.observer)};
    checked_word("--strategy", settings.strategy, strategy_names());
    if (options.propose) settings.strategy = "callback";
    settings.compile.runs_kernels_here = recipe_.needs_this_process();
    return settings;
  }

  burnish::TuneResult tune_shape(Tuning& tuning, std::size_t at) const {
    const TuneOptions& options = *options_;
    burnish::TuneOptions tune = settings();
    tune.selection.dimensions = shapes_[at].dimensions;
    tune.weight = shapes_[at].weight;
    Budget budget = budget_for(
        options, options.stop ? stop_calling(options.stop) : nullptr, *preferences_, tune.strategy,
        !options.propose && has_groups(selected_kernels(*recipe_, tune.selection)),
        {.spent = stopwatch_.elapsed(), .shapes_left = shapes_.size() - at});
    std::vector<Stop> stops;
    if (options.interrupt != nullptr) stops.push_back(stop_on_interrupt(*options.interrupt));
    stops.push_back(std::move(budget.stop));
    tune.stop = stop_when_any(std::move(stops));

    std::vector<Trial> trials;
    if (options.propose) {
      tune.make_strategy = [&, seed = tune.seed](const Space& space) {
        return strategy_calling(options.propose, space, seed, trials);
      };
    }
    tune.on_trial = [&](const burnish::Trial& trial) {
      if (options.propose) trials.push_back(public_trial(trial));
      if (options.on_trial) options.on_trial(public_trial(trial));
    };
    if (!preferences_->is_quiet) observe(tune, at, budget.note);
    return tuning.run(std::move(tune));
  }

  // The budget's note follows the first that the tuner makes.
  void observe(burnish::TuneOptions& tune, std::size_t at, std::string& budget_note) const {
    const Observer& observer = options_->observer;
    if (observer.on_progress) tune.on_progress = observer.on_progress;
    if (!observer.on_note) return;
    if (shapes_.size() > 1) observer.on_note(formatted("Shape {} of {}", at + 1, shapes_.size()));
    tune.on_note = [&, at](const std::string& note) {
      observer.on_note(note);
      if (at == 0 && !budget_note.empty()) observer.on_note(std::exchange(budget_note, ""));
    };
  }

  void write_results_file(Store& store, const burnish::TuneResult& result) const {
    if (!preferences_->results_file || result.tally.trials() == 0) return;
    const Results trials(store, choose_problem(store, {.id = result.problem_id}));
    replace_file(*preferences_->results_file,
                 [&](std::ostream& out) { write_t4(out, trials, preferences_->time_unit); });
  }

  Stopwatch stopwatch_;
  const TuneOptions* options_;
  ReadyRecipe recipe_;
  const Preferences* preferences_;
  std::vector<ListedShape> shapes_;
};

}  // namespace

TuneResult tune(const Recipe& recipe, const TuneOptions& options) {
  return in_callers_terms([&] {
    TuneJob job(recipe, options);
    if (job.is_list()) throw InputError("`tune` takes one shape; for several, call `tune_each`");
    return job.run().front();
  });
}

std::vector<TuneResult> tune_each(const Recipe& recipe, const TuneOptions& options) {
  return in_callers_terms([&] { return TuneJob(recipe, options).run(); });
}

}  // namespace burnish::api
