#include "tune/replay.hpp"

#include <algorithm>

namespace burnish {
namespace {

void keep_faster(const RecordedTrial*& best, const RecordedTrial& trial) {
  if (trial.time && (best == nullptr || trial.time < best->time)) best = &trial;
}

Trial as_trial(const RecordedTrial& recorded) {
  Trial trial{.compile_time = recorded.compile_time, .measure_time = recorded.measure_time};
  if (recorded.time) trial.samples.add(*recorded.time);
  if (!recorded.time) trial.verdict.outcome = Outcome::launch_error;
  return trial;
}

}  // namespace

Replay::Replay(const Recording& recording) : space_(recording.space()) {
  by_key_.reserve(recording.trials.size());
  for (const RecordedTrial& trial : recording.trials) by_key_[key_of(trial.point)] = &trial;
  for (const RecordedTrial& trial : recording.trials) {
    if (by_key_.at(key_of(trial.point)) == &trial) keep_faster(optimum_, trial);
  }
}

ReplayedRun Replay::run(SearchOptions options, StopCondition& stop, std::size_t jobs,
                        std::optional<Seconds> time_limit) const {
  stop.initialize(space_.capped_size());
  options.trials = stop.trials_left();
  const std::unique_ptr<Strategy> strategy = make_strategy(space_, options);
  ReplayedRun run;
  std::vector<ReplayedTrial> pending;  // Until it is measured, its clock is when it has compiled.
  Milliseconds now{};
  while (!stop.is_fulfilled()) {
    while (pending.size() < std::min<std::uint64_t>(jobs, stop.trials_left().value_or(jobs))) {
      const Stopwatch stopwatch;
      const std::optional<Point> point = strategy->ask();
      if (!point) break;
      const RecordedTrial* recorded = by_key_.at(key_of(*point));
      pending.push_back({.recorded = recorded,
                         .clock = now + recorded->compile_time,
                         .proposal = stopwatch.elapsed()});
    }
    if (pending.empty()) {
      return {.trials = std::move(run.trials),
              .best = run.best,
              .stopped_by = strategy->why_finished()};
    }
    const auto next = std::ranges::min_element(pending, {}, &ReplayedTrial::clock);
    now = next->clock = std::max(now, next->clock) + next->recorded->measure_time;
    if (time_limit && now > *time_limit) {
      return {.trials = std::move(run.trials), .best = run.best, .stopped_by = "time"};
    }

    const RecordedTrial& recorded = *run.trials.emplace_back(*next).recorded;
    pending.erase(next);
    keep_faster(run.best, recorded);
    const Trial trial = as_trial(recorded);
    strategy->tell(Observation::of(recorded.point, trial));
    stop.update(trial);
  }
  run.stopped_by = stop.name();
  return run;
}

PastRun past_run_of(const Recording& recording) {
  PastRun run;
  for (const RecordedTrial& trial : recording.trials) {
    run.push_back({.kernel = recording.kernels[trial.point.kernel].name,
                   .parameters = recording.parameters_of(trial.point),
                   .time = trial.time});
  }
  return run;
}

}  // namespace burnish
