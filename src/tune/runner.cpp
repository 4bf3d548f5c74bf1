#include "tune/runner.hpp"

#include "core/format.hpp"
#include "device/host.hpp"

namespace burnish {
namespace {

// On the host a candidate can leave more in the worker than we look for: descriptors, say.
constexpr int trials_per_host_worker = 500;

}  // namespace

Runner::Runner(Workshop& workshop, const Problem& problem, const Workload& workload, Oracle& oracle,
               const RunnerOptions& options)
    : workshop_(&workshop),
      problem_(&problem),
      workload_(&workload),
      oracle_(&oracle),
      options_(options) {}

void Runner::start_compiling() {
  oracle_->start_compiling();
  const DeviceInfo& device = problem_->device;
  if (device.is_host) return;  // The host compares its own memory in place.
  for (const WorkloadBuffer& buffer : workload_->buffers) {
    if (buffer.bytes() < smallest_screened_bytes || screens_.contains(buffer.type)) continue;
    screens_[buffer.type] = workshop_->compilers().submit(
        screen_unit(buffer.type, device, workshop_->toolchain(device)));
  }
}

// Without its screen, as for f64 on a device that lacks it, a buffer is compared on the host.
ScreenBinaries Runner::finish_screens() {
  ScreenBinaries binaries;
  for (const auto& [type, job] : screens_) {
    while (!job->result) workshop_->supervisor().wait();
    if (job->result->binary) binaries[type] = job->result->binary->code;
  }
  return binaries;
}

void Runner::set_up() {
  if (has_residue_) replace_worker();
  if (has_bench_) return;
  const Stopwatch stopwatch;
  start_compiling();
  if (!baseline_) baseline_ = oracle_->establish(options_.timeout);
  const OpenBench request{.device = problem_->device,
                          .setup = {.workload = *workload_,
                                    .expectations = baseline_->buffers,
                                    .screens = finish_screens(),
                                    .cache = options_.cache}};
  reply_in(workshop_->worker().call(request), "the worker");
  has_bench_ = true;
  trials_in_worker_ = 0;
  times_.setup += stopwatch.elapsed();
}

void Runner::replace_worker() {
  workshop_->dismiss_worker();
  has_bench_ = has_residue_ = false;
}

Measurement Runner::ask(const Request& request, Seconds& spent) {
  const Stopwatch stopwatch;
  Answer answer = workshop_->worker().call(request, {.memory_bytes = usable_memory() / 10 * 9});
  Measurement measurement;
  if (const auto* death = std::get_if<Death>(&answer)) {
    workshop_->supervisor().janitor().require_disk_space();
    const bool hung = death->cause == Death::Cause::out_of_time;
    measurement.verdict = {.outcome = hung ? Outcome::timeout : Outcome::crash,
                           .message = death->text()};
  } else {
    measurement = std::get<Measurement>(reply_in(std::move(answer), "the worker"));
  }
  const Outcome outcome = measurement.verdict.outcome;
  if (outcome == Outcome::memory_error || outcome == Outcome::crash ||
      outcome == Outcome::timeout) {
    replace_worker();
  }
  has_residue_ = has_bench_ && (has_residue_ || measurement.left_residue);
  spent += stopwatch.elapsed();
  return measurement;
}

Measurement Runner::check(std::size_t slot, const Trial& trial, const Candidate& candidate,
                          std::optional<Milliseconds> best) {
  constexpr int slowest_wanted = 20;
  const Seconds generous = std::max(Seconds(10), slowest_wanted * baseline_->reference_time);
  const Seconds launch = options_.timeout.value_or(
      best ? std::max(Seconds(2), Seconds(slowest_wanted * *best)) : generous);
  // An OpenCL driver may compile again at the first launch.
  const bool may_compile = problem_->device.id.backend == Backend::opencl;
  const Deadlines deadlines{
      .setup = std::max(generous, launch) + trial.compile_time,
      .first_launch = launch + (may_compile ? trial.compile_time : Milliseconds(0)),
      .launch = launch};
  return ask(Check{.slot = slot, .candidate = candidate, .deadlines = deadlines}, times_.checking);
}

Measurement Runner::time(const Time& request) {
  workshop_->compilers().set_paused(problem_->device.is_host);
  Measurement measurement = ask(request, times_.timing);
  workshop_->compilers().set_paused(false);
  return measurement;
}

Measurement Runner::recheck(std::size_t slot) { return ask(Recheck{slot}, times_.checking); }

void Runner::measure_once(Trial& trial, const Candidate& candidate,
                          std::optional<Milliseconds> best) {
  const Measurement checked = check(0, trial, candidate, best);
  trial.verdict = checked.verdict;
  trial.resources = {.registers = std::max(trial.resources.registers, checked.resources.registers),
                     .shared_bytes = checked.resources.shared_bytes};
  if (!trial.is_ok()) return;

  // What it wrote while timed is inspected with the recheck, when the compilers can run again.
  Measurement timed = time({.plan = {.best = best}, .inspects = false});
  trial.verdict = timed.verdict.is_ok() ? recheck(0).verdict : timed.verdict;
  trial.samples = std::move(timed.samples);
  trial.prepare_time = timed.prepare_time;
  trial.disturbance = timed.disturbance;
}

void Runner::measure(Trial& trial, const Candidate& candidate, std::optional<Milliseconds> best) {
  if (problem_->device.is_host && ++trials_in_worker_ > trials_per_host_worker) replace_worker();
  set_up();
  const Stopwatch stopwatch;
  measure_once(trial, candidate, best);
  // With no fresh inputs to try it on, a new best must at least owe nothing to its process.
  if (trial.is_ok() && !workload_->has_fresh_inputs() && (!best || trial.time() < *best)) {
    replace_worker();
    set_up();
    measure_once(trial, candidate, best);
  }
  trial.measure_time = stopwatch.elapsed();
}

}  // namespace burnish
