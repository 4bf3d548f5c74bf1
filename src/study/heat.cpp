#include "study/heat.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"

namespace burnish::study {
namespace {

constexpr std::size_t fewest_rounds = 3;
constexpr std::size_t rounds_with_transfers = 7;
constexpr Milliseconds quick{20};

// The median's standard error is under 1%. For normal noise it is 1.86 spreads over sqrt(n).
bool is_stable(const Samples& samples) {
  const auto count = static_cast<double>(samples.milliseconds.size());
  if (count < fewest_rounds || (count < 15 && samples.median() < quick)) return false;
  return 1.86 * samples.spread() / std::sqrt(count) <= 0.01 * samples.median();
}

std::optional<std::int64_t> threads_in(const Plan& plan) {
  std::optional<std::int64_t> most;
  for (const Step& step : plan.launch) {
    if (const auto* launch = std::get_if<LaunchStep>(&step)) {
      most = std::max(most.value_or(1), launch->geometry.threads);
    }
  }
  return most;
}

Digest digest_of_inputs(const Problem& problem, const Workload& workload) {
  Hasher hasher;
  add_to(hasher, workload);
  for (const auto& values : {problem.shape, problem.scalars[0], problem.scalars[1]}) {
    hasher.add(format_assignments(values));
  }
  return hasher.digest();
}

}  // namespace

void Heat::enter(Entrant entrant) {
  Lane& lane =
      lanes_.emplace_back(Lane{.problem = std::move(entrant.problem), .slot = lanes_.size()});
  const Problem& problem = lane.problem;
  Row& row = lane.row;
  row.device = problem.device;
  row.shape = problem.shape;
  std::ranges::copy(problem.scalars[0], std::back_inserter(row.shape));
  row.setting = std::move(entrant.setting);
  row.cache = options_->cache.value_or(usual_cache_of(problem.device));
  row.trial.kernel = problem.kernels.front().name;
  row.flops = problem.flops;
  row.bytes = problem.bytes;

  KernelSpace part(problem.kernels.front(), problem.scope());
  if (part.size() == 0) {
    row.why_skipped =
        formatted("\"{}\" rules it out", emptying_constraint(problem.kernels.front(), part).text());
    return;
  }
  lane.space.emplace(problem.kernels, std::vector{std::move(part)});
  lane.workload = make_workload(problem);
  row.precision = precision_of(lane.workload);
  assign_runner(lane);
  const auto [configuration, origin] = picker_->pick(problem, *lane.space, entrant.pinned);
  row.origin = origin;
  Drafter drafter = workshop_->drafter_for(problem, problem.device);
  lane.build.emplace(row.trial.kernel,
                     options_->is_for_a_bundle ? drafter.draft_to_ship(configuration)
                                               : drafter.draft(configuration),
                     workshop_->compilers());
}

void Heat::assign_runner(Lane& lane) {
  const DeviceInfo& device = lane.problem.device;
  const Digest inputs = digest_of_inputs(lane.problem, lane.workload);
  const OracleOptions oracle_options{.stand_ins = &*lane.space,
                                     .uses_reference = options_->checks,
                                     .is_lenient = !options_->checks,
                                     .timeout = options_->timeout};
  Oracle& oracle =
      oracles_.try_emplace(inputs, *workshop_, lane.problem, lane.workload, oracle_options)
          .first->second;
  const RunnerOptions runner_options{
      .cache = lane.row.cache, .timeout = options_->timeout, .compares = options_->checks};
  const auto [runner, is_new] =
      runners_.try_emplace({inputs, device.id}, *workshop_, device, oracle, runner_options);
  lane.runner = &runner->second;
  lane.runner->start_compiling();
  lane.row.checked = oracle.stand_in() ? Checked::against_default : Checked::against_answers;
  if (!options_->checks) lane.row.checked = Checked::not_at_all;
  if (!is_new) return;
  // The fixture, and as much again for the buffers, their copies and what evicts the caches.
  const std::size_t bytes =
      2 * Fixture::bytes_for(lane.workload) + (lane.row.cache == CacheState::cold ? 256 << 20 : 0);
  share_of_memory_ += static_cast<double>(bytes) /
                      static_cast<double>(std::min(device.memory_bytes, usable_memory()));
}

bool Heat::is_full() const { return share_of_memory_ > 0.25 || lanes_.size() >= 256; }

// As a trial is checked, on both sets of inputs.
void Heat::verify(Lane& lane) {
  lane.build->wait(workshop_->supervisor());
  auto [trial, candidate] = lane.build->finish(
      scopes_of(lane.problem, lane.workload, lane.problem.device), lane.problem.device);
  lane.row.trial = std::move(trial);
  lane.candidate = std::move(candidate);
  if (!lane.candidate) return;
  if (lane.row.device.id.backend == Backend::cpu) {
    lane.row.threads = threads_in(lane.candidate->plans.front());
  }
  if (!options_->checks || !load(lane)) return;
  lane.row.trial.verdict = lane.runner->recheck(lane.slot).verdict;
  lane.loaded_in = 0;
}

// Again, if another row's failure has cost the worker its life.
bool Heat::load(Lane& lane) {
  if (!lane.candidate || !lane.row.trial.is_ok()) return false;
  lane.runner->set_up();
  if (lane.loaded_in != workshop_->workers_started()) {
    lane.loaded_in = workshop_->workers_started();
    lane.row.trial.verdict =
        lane.runner->check(lane.slot, lane.row.trial, *lane.candidate, std::nullopt).verdict;
  }
  return lane.row.trial.is_ok();
}

void Heat::take_turn(Lane& lane, std::size_t round) {
  Row& row = lane.row;
  Trial& trial = row.trial;
  const std::size_t taken = trial.samples.milliseconds.size();
  const std::size_t wanted = options_->iterations.value_or(SIZE_MAX) - taken;
  if (wanted == 0 || !load(lane)) return;
  // Another row has had the caches and the threads since this one's last turn.
  const bool is_quick = taken == 0 || trial.samples.median() < quick;
  const SamplingPlan plan{
      .exact_count = std::min<std::size_t>(taken > 0 && is_quick ? 3 : 1, wanted),
      .warms_up = is_quick,
      .times_preparation = taken == 0};
  const Measurement timed =
      lane.runner->time({.slot = lane.slot, .plan = plan, .inspects = options_->checks});
  trial.verdict = timed.verdict;
  trial.samples.add(timed.samples);
  if (timed.prepare_time) trial.prepare_time = timed.prepare_time;
  trial.disturbance.add(timed.disturbance);
  if (timed.disturbance.throttled || timed.disturbance.shared) {
    row.disturbed_samples += timed.samples.milliseconds.size();
  }
  row.is_stable = is_stable(trial.samples);
  if (!trial.is_ok() || row.device.id.backend == Backend::cpu || round >= rounds_with_transfers ||
      options_->is_for_a_bundle) {
    return;
  }
  const Measurement moved =
      lane.runner->time({.slot = lane.slot,
                         .plan = {.exact_count = 1, .includes_transfers = true},
                         .inspects = false});
  trial.verdict = moved.verdict;
  row.with_transfers.add(moved.samples);
}

bool Heat::needs_more(std::size_t rounds, Seconds spent) const {
  const auto is_unsettled = [&](const Lane& lane) {
    if (!lane.candidate || !lane.row.trial.is_ok()) return false;
    return options_->iterations ? lane.row.trial.samples.milliseconds.size() < *options_->iterations
                                : !lane.row.is_stable;
  };
  const bool has_time = options_->iterations || rounds < fewest_rounds ||
                        spent < options_->time_for_a_row * lanes_.size();
  return has_time && std::ranges::any_of(lanes_, is_unsettled);
}

std::vector<Row> Heat::run() && {
  for (Lane& lane : lanes_) {
    options_->on_progress(formatted("checking row {} of {}", lane.slot + 1, lanes_.size()));
    if (lane.build) verify(lane);
  }
  for (Lane& lane : lanes_) load(lane);
  workshop_->compilers().cancel_all();  // OpenCL's hold contexts, so the GPU would seem shared.
  const Stopwatch stopwatch;
  for (std::size_t round = 0; needs_more(round, stopwatch.elapsed()); ++round) {
    options_->on_progress(formatted("timing, round {}", round + 1));
    // Each round starts one row later, so that none is always the first.
    for (std::size_t turn = 0; turn < lanes_.size(); ++turn) {
      take_turn(lanes_[(round + turn) % lanes_.size()], round);
    }
  }
  std::vector<Row> rows;
  for (Lane& lane : lanes_) {
    if (lane.row.device.id.backend == Backend::cpu) {
      lane.row.with_transfers = lane.row.trial.samples;
    }
    rows.push_back(std::move(lane.row));
  }
  return rows;
}

}  // namespace burnish::study
