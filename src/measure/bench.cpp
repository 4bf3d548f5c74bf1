#include "measure/bench.hpp"

#include <algorithm>

#include "device/host.hpp"

namespace burnish {
namespace {

// OpenCL may report a smaller cache than the last one, so it gets a generous floor.
std::size_t eviction_bytes(const DeviceInfo& device) {
  const std::int64_t floor = device.id.backend == Backend::opencl ? 256 << 20 : 1 << 20;
  const std::int64_t bytes =
      std::min(std::max(2 * device.cache_bytes, floor), device.memory_bytes / 16);
  return round_up(static_cast<std::size_t>(bytes), allocation_alignment);
}

Verdict prefixed(std::string_view when, Verdict verdict) {
  if (verdict.outcome == Outcome::wrong_result) {
    verdict.message.insert(0, when);
    verdict.observed.clear();  // It agreed with the reference once, so that is not at fault.
  }
  return verdict;
}

}  // namespace

Bench::Bench(Device& device, BenchSetup setup, const Fixture& fixture, Pulse pulse)
    : setup_(std::move(setup)),
      pulse_(std::move(pulse)),
      rig_(device, setup_.workload, fixture),
      inspector_(rig_, setup_.expectations, setup_.screens),
      monitor_(make_monitor(device.info())) {
  if (setup_.cache == CacheState::cold) {
    eviction_span_.bytes = eviction_bytes(device.info());
    eviction_memory_ = device.allocate(eviction_span_.bytes);
    eviction_span_.memory = eviction_memory_.get();
  }
  inspector_.test_itself();
}

Measurement Bench::attempt(std::size_t slot, const std::function<void(Slot&, Measurement&)>& step) {
  Measurement measurement;
  try {
    step(slots_[slot], measurement);
  } catch (const DeviceError& refusal) {
    measurement.verdict = {.outcome = Outcome::launch_error, .message = refusal.what()};
    try {
      rig_.device().wait();
      // Stages that ran before the refusal may have done damage that the next one must not inherit.
      const auto& candidate = slots_[slot].candidate;
      if (candidate) {
        Verdict left = inspector_.inspect(candidate->scratch());
        if (left.outcome == Outcome::memory_error) measurement.verdict = std::move(left);
      }
    } catch (const DeviceError& loss) {
      measurement.verdict = {.outcome = Outcome::crash, .message = loss.what()};
    }
  }
  const Outcome outcome = measurement.verdict.outcome;
  if (outcome == Outcome::launch_error || outcome == Outcome::wrong_result) unload(slot);
  return measurement;
}

void Bench::unload(std::size_t slot) {
  if (const auto& candidate = slots_[slot].candidate) spare_scratch_ = candidate->release_scratch();
  slots_.erase(slot);
}

Verdict Bench::run_checked(Slot& slot, std::size_t input_set, Poison poison) {
  rig_.load_inputs(input_set);
  rig_.poison_outputs(poison, setup_.expectations);
  slot.checked_run = slot.candidate->prepare_and_run(poison);
  return inspector_.inspect(slot.candidate->scratch());
}

Measurement Bench::check(std::size_t slot, const Candidate& candidate, const Deadlines& deadlines) {
  unload(slot);
  return attempt(slot, [&](Slot& loaded, Measurement& measurement) {
    loaded.candidate = std::make_unique<LoadedCandidate>(rig_, candidate, deadlines, pulse_,
                                                         std::exchange(spare_scratch_, {}));
    measurement.resources = loaded.candidate->resources();
    measurement.verdict = run_checked(loaded, 0, Poison::invalid);
  });
}

Measurement Bench::time(std::size_t slot, const SamplingPlan& plan, bool inspects) {
  return attempt(slot, [&](Slot& loaded, Measurement& measurement) {
    LoadedCandidate& candidate = *loaded.candidate;
    rig_.poison_outputs(Poison::high, setup_.expectations);
    candidate.poison_working_scratch(Poison::high);
    warm_up(candidate);

    // A call too short for the host's clock is timed in a batch.
    constexpr Seconds shortest_sample{10e-6};
    const bool may_batch = rig_.device().info().id.backend == Backend::cpu &&
                           setup_.cache == CacheState::warm && !rig_.has_in_place_buffers();
    int repeats = 1;
    monitor_->start();
    while (!has_enough_samples(measurement.samples, plan, loaded.checked_run)) {
      const Seconds sample = take_sample(candidate, repeats);
      if (may_batch && repeats == 1 && sample < shortest_sample / 2) {
        repeats = static_cast<int>(shortest_sample / std::max(sample, Seconds(1e-8)));
      } else {
        measurement.samples.milliseconds.push_back(Milliseconds(sample).count());
      }
    }
    measurement.disturbance = monitor_->finish();
    if (plan.exact_count == 0) measurement.prepare_time = candidate.time_preparation();
    since_last_timing_.emplace();
    loaded.awaits_inspection = true;
    if (inspects) measurement.verdict = inspect_timed_runs(loaded);
  });
}

Verdict Bench::inspect_timed_runs(Slot& slot) {
  if (!std::exchange(slot.awaits_inspection, false)) return {};
  return prefixed("when run again, ", inspector_.inspect(slot.candidate->scratch()));
}

Measurement Bench::recheck(std::size_t slot) {
  Measurement result = attempt(slot, [&](Slot& loaded, Measurement& measurement) {
    measurement.verdict = inspect_timed_runs(loaded);
    if (!measurement.verdict.is_ok()) return;
    measurement.verdict =
        prefixed(setup_.workload.second_set_differs ? "on fresh inputs, " : "when run again, ",
                 run_checked(loaded, 1, Poison::low));
  });
  if (result.verdict.is_ok()) unload(slot);
  return result;
}

Seconds Bench::take_sample(LoadedCandidate& candidate, int repeats) {
  rig_.load_inputs(0);
  if (setup_.cache == CacheState::cold) evict(candidate);
  return candidate.time_launch(repeats);
}

// A GPU that has been idle starts on a slow clock.
void Bench::warm_up(LoadedCandidate& candidate) {
  const bool is_warm = since_last_timing_ && since_last_timing_->elapsed() < Seconds(1);
  if (rig_.device().info().is_host || is_warm) return;
  for (const Stopwatch warming; warming.elapsed() < Milliseconds(30);) take_sample(candidate, 1);
}

void Bench::evict(const LoadedCandidate& candidate) {
  if (eviction_memory_->host_address() == nullptr) {
    fill_all(rig_.device(), eviction_span_, {.type = ElementType::u32});
    return;
  }
  rig_.device().wait();
  for (const auto& buffers : {rig_.buffers(), candidate.scratch()}) {
    for (const GuardedBuffer& buffer : buffers) {
      evict_from_caches({buffer.whole().memory->host_address(), buffer.whole().bytes});
    }
  }
}

}  // namespace burnish
