#include "tune/tune.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "tune/final.hpp"
#include "tune/identity.hpp"
#include "tune/pipeline.hpp"
#include "tune/warm_start.hpp"

namespace burnish {
namespace {

// Thrown out of any wait when time is up or the user interrupts.
struct OutOfTime : std::exception {};

Digest digest_of_limits(const TuneOptions& options) {
  return Hasher()
      .add(options.timeout.value_or(Seconds(0)).count(), options.compile.timeout.count(),
           options.compile.memory_bytes.value_or(0))
      .digest();
}

class Tuner : public Pinned {
 public:
  Tuner(Workshop& workshop, Problem problem, Store& store, TuneOptions& options)
      : workshop_(workshop),
        store_(store),
        options_(options),
        stop_(*options.stop),
        problem_(std::move(problem)),
        cache_(options.cache.value_or(usual_cache_of(problem_.device))),
        space_(problem_.kernels, problem_.scope(), [this] { refuse_if_out_of_time(); }),
        default_point_(space_.default_point()),
        workload_(make_workload(problem_)),
        scopes_(scopes_of(problem_, workload_, problem_.device)),
        drafter_(workshop.drafter_for(problem_, problem_.device)),
        oracle_(workshop, problem_, workload_, {.stand_ins = &space_, .timeout = options.timeout}),
        record_(identify(problem_, workload_, oracle_.identified(), drafter_.toolchain(), cache_)),
        ledger_(store, record_, default_point_, digest_of_limits(options)),
        runner_(
            workshop, problem_.device, oracle_,
            {.cache = cache_, .timeout = options.timeout, .around_timing = options.around_timing}) {
  }

  ~Tuner() override { workshop_.supervisor().set_lookout(nullptr); }

  // Then a helper may be in the middle of a request.
  bool was_cut_short() const { return was_cut_short_; }

  TuneResult run() {
    start();
    TuneResult result;
    try {
      result.stopped_by = search();
    } catch (const OutOfTime&) {
      result.stopped_by = stop_.name();
    }
    spent_.worker = runner_.times();
    spent_.choosing = pipeline_->time_choosing();
    const Stopwatch final_time;
    try {
      workshop_.compilers().cancel_all();
      run_final();
    } catch (const OutOfTime&) {  // NOLINT(bugprone-empty-catch): the search's own order stands.
    }
    spent_.final = final_time.elapsed();
    describe(result);
    return result;
  }

 private:
  bool is_out_of_time() const { return stop_.time_left().value_or(Seconds(1)) <= Seconds(0); }

  void refuse_if_out_of_time() const {
    options_.compile.on_wait();
    if (is_out_of_time()) {
      throw SystemError(formatted("stopped by {} while counting the space", stop_.name()));
    }
  }

  void start() {
    stop_.initialize(space_.capped_size());
    SearchOptions search{
        .strategy = options_.strategy, .seed = options_.seed, .trials = stop_.trials_left()};
    if (options_.weight) store_.set_weight(ledger_.problem_id(), *options_.weight);
    ledger_.find_reusable(problem_, space_, drafter_);
    if (options_.starts_warm && search.strategy == "model") {
      search.history = find_history(store_, record_, ledger_.problem_id());
    }
    for (const PastRun& run : search.history) guiding_trials_ += run.size();
    pipeline_.emplace(
        options_.make_strategy ? options_.make_strategy(space_) : make_strategy(space_, search),
        default_point_, workshop_.compilers().jobs(),
        [this](const Point& point) { return start_build(point); });
    if (const auto& opener = options_.opener) {
      if (auto point = space_.find(opener->kernel->name, opener->parameters)) {
        pipeline_->start_with(*point);
      }
    }
    ledger_.reuse(space_, identify_search(space_, drafter_, options_.strategy), options_.retry,
                  [&](const Point& point, const Trial& trial) { report(point, trial); });
    for (const std::string& note :
         opening_notes(problem_, space_, drafter_, oracle_, ledger_.reused())) {
      options_.on_note(note);
    }
    if (guiding_trials_ > 0) {
      options_.on_note(formatted("Starting warm from {} of other shapes, devices or sources",
                                 counted(guiding_trials_, "trial")));
    }
    workshop_.supervisor().set_lookout([this] { keep_watch(); });
  }

  // Gives the reason that it ended.
  std::string search() {
    const std::optional<Seconds> budget = stop_.time_left();
    while (!stop_.is_fulfilled()) {
      if (budget && stop_.time_left() < time_for_final(*budget)) return "time";
      pipeline_->fill(stop_.trials_left());
      if (pipeline_->is_empty()) return pipeline_->strategy().why_finished();
      runner_.set_up();
      if (const auto ready = pipeline_->take_ready(spent_.waiting_for_compilers < Seconds(1))) {
        run_trial(*ready);
        keep_watch();
      } else {
        const Stopwatch waiting;
        workshop_.supervisor().wait();
        spent_.waiting_for_compilers += waiting.elapsed();
      }
    }
    return stop_.name();
  }

  Build start_build(const Point& point) {
    runner_.start_compiling();
    const Configuration configuration = space_.at(point);
    return {configuration.kernel->name, drafter_.draft(configuration), workshop_.compilers()};
  }

  // Trials end one at a time, here, which keeps every count exact however many are in flight.
  void run_trial(const Pending& pending) {
    auto [trial, candidate] = pending.build.finish(scopes_, problem_.device);
    // The default is timed in full however slow it is.
    const auto best = pending.point == default_point_ ? std::nullopt : ledger_.tally().best_time();
    if (candidate) runner_.measure(trial, *candidate, best);
    if (trial.is_ok()) longest_trial_ = std::max<Seconds>(longest_trial_, trial.measure_time);
    ledger_.commit(pending.point, trial);
    report(pending.point, trial);
  }

  void report(const Point& point, const Trial& trial) {
    options_.on_trial(trial);
    pipeline_->strategy().tell(Observation::of(point, trial));
    stop_.update(trial);
  }

  // With room for the trial that is under way when the search should end.
  Seconds time_for_final(Seconds budget) const {
    const Seconds needed =
        least_final_time(choose_finalists(ledger_.tally(), ledger_.default_trial()));
    return std::min(needed + longest_trial_, budget / 3);
  }

  void run_final() {
    activity_ = "timing the finalists";
    std::vector<Trial> finalists = choose_finalists(ledger_.tally(), ledger_.default_trial());
    while (!have_met_before(finalists)) {
      keep_watch();
      if (const auto time_left = stop_.time_left()) {
        trim_finalists(finalists, *time_left, ledger_.default_trial());
      }
      for (Trial& trial : finalists) {
        trial.final_samples = {};
        trial.final_number = 0;
      }
      const std::vector<Candidate> candidates = rebuild(finalists);
      if (std::ranges::all_of(finalists, &Trial::is_ok)) {
        hold_final(runner_, finalists, candidates, [&] { return stop_.time_left(); });
      }
      ledger_.revise(finalists);
      if (std::ranges::all_of(finalists, &Trial::is_ok)) break;
      finalists = choose_finalists(ledger_.tally(), ledger_.default_trial());
    }
    std::erase_if(finalists, [](const Trial& trial) { return trial.final_number == 0; });
    finalists_ = std::move(finalists);
  }

  // From the cache, as a rule. One that no longer builds gets that verdict.
  std::vector<Candidate> rebuild(std::span<Trial> finalists) {
    std::vector<Build> builds;
    for (const Trial& trial : finalists) {
      builds.push_back(start_build(*space_.find(trial.kernel, trial.parameters)));
    }
    std::vector<Candidate> candidates;
    for (std::size_t at = 0; at < builds.size(); ++at) {
      builds[at].wait(workshop_.supervisor());
      auto [trial, candidate] = builds[at].finish(scopes_, problem_.device);
      finalists[at].verdict = trial.verdict;
      candidates.push_back(std::move(candidate).value_or(Candidate()));
    }
    return candidates;
  }

  void keep_watch() {
    was_cut_short_ = is_out_of_time();
    if (was_cut_short_) throw OutOfTime();
    if (since_progress_.elapsed() < Seconds(0.1)) return;
    since_progress_ = {};
    const Tally& tally = ledger_.tally();
    api::Progress progress{.done = tally.trials(),
                           .failed = tally.failures(),
                           .best = tally.best_time(),
                           .time_left = stop_.time_left(),
                           .activity = activity_.value_or(stop_.status())};
    if (const std::uint64_t run = tally.trials() - ledger_.reused(); run > 0) {
      const std::uint64_t untried = space_.capped_size() - tally.trials();
      const auto left =
          static_cast<double>(std::min(untried, stop_.trials_left().value_or(untried)));
      const Seconds estimate = since_start_.elapsed() / run * left;
      progress.time_left = std::min(estimate, progress.time_left.value_or(estimate));
    }
    options_.on_progress(progress);
  }

  void describe(TuneResult& result) {
    result.dimensions = options_.selection.dimensions;
    result.problem = problem_;
    result.record = record_;
    result.problem_id = ledger_.problem_id();
    result.space_size = space_.size();
    result.space_is_counted = space_.is_counted();
    result.guiding_trials = guiding_trials_;
    result.stand_in = oracle_.stand_in();
    result.has_fresh_inputs = workload_.has_fresh_inputs();
    if (oracle_.baseline()) ledger_.record_outputs(workload_, *oracle_.baseline());
    result.outputs = ledger_.outputs();
    result.trial_ids = ledger_.trial_ids();
    result.reused = ledger_.reused();
    result.tally = ledger_.tally();
    result.default_trial = ledger_.default_trial();
    result.ranking = finalists_.empty() ? result.tally.leaders() : finalists_;
    result.had_final = !finalists_.empty();
    if (finalists_.empty()) {  // Times from different finals cannot be compared.
      for (Trial& trial : result.ranking) trial.final_samples = {};
      if (result.default_trial) result.default_trial->final_samples = {};
    }
    std::ranges::stable_sort(result.ranking, {}, &Trial::time);
    if (!result.ranking.empty()) ledger_.record_winner(result.ranking.front());
    spent_.compiles = workshop_.compilers().take_counts();
    result.spent = spent_;
  }

  Workshop& workshop_;
  Store& store_;
  TuneOptions& options_;
  StopCondition& stop_;
  Problem problem_;
  CacheState cache_;
  Space space_;
  Point default_point_;
  Workload workload_;
  PerInputSet<Scope> scopes_;
  Drafter drafter_;
  Oracle oracle_;
  ProblemRecord record_;
  Ledger ledger_;
  Runner runner_;

  std::optional<Pipeline> pipeline_;
  std::size_t guiding_trials_ = 0;
  std::vector<Trial> finalists_;
  std::optional<std::string> activity_;
  bool was_cut_short_ = false;
  Seconds longest_trial_{};
  TimeSpent spent_;
  Stopwatch since_start_;
  Stopwatch since_progress_;
};

}  // namespace

Trial TuneResult::load_trial(Store& store, std::size_t place) const {
  // Another tuner may have held a final of its own since.
  const auto ranked = std::ranges::find(ranking, trial_ids[place], &Trial::id);
  if (ranked != ranking.end()) return *ranked;
  Trial trial = store.load(trial_ids[place]);
  trial.is_reused = place < reused;
  trial.final_samples = {};
  return trial;
}

Tuning::Tuning(const Recipe& recipe, Store& store, const Selection& selection,
               const CompileOptions& compile)
    : recipe_(&recipe),
      store_(&store),
      workshop_(std::in_place, compile),
      device_(choose_device(*workshop_, recipe, selection)) {}

Problem Tuning::problem_for(const Selection& selection) const {
  Problem problem = make_problem(*recipe_, selection, device_);
  make_workload(problem);
  return problem;
}

TuneResult Tuning::run(TuneOptions options) {
  if (!options.stop) options.stop = stop_when_any({});
  if (std::exchange(is_workshop_spoiled_, true)) workshop_.emplace(options.compile);
  Tuner tuner(*workshop_, problem_for(options.selection), *store_, options);
  TuneResult result = tuner.run();
  is_workshop_spoiled_ = tuner.was_cut_short();
  result.spent.total = std::exchange(since_last_run_, {}).elapsed();
  return result;
}

}  // namespace burnish
