#include "measure/timer.hpp"

#include <algorithm>

#include "measure/screen.hpp"

namespace burnish {
namespace {

// OpenCL may report a smaller cache than the last one, so it gets a generous floor.
std::size_t eviction_bytes(const DeviceInfo& device) {
  const std::int64_t floor = device.id.backend == Backend::opencl ? 256 << 20 : 1 << 20;
  const std::int64_t bytes =
      std::min(std::max(2 * device.cache_bytes, floor), device.memory_bytes / 16);
  return round_up(static_cast<std::size_t>(bytes), allocation_alignment);
}

}  // namespace

Unit evictor_unit(const DeviceInfo& device, const Toolchain& toolchain) {
  Unit unit{.device = device,
            .file_name = "evict",
            .text =
#include "measure/evict.cl.inc"
                , .entries = {"evict"}};
  unit.key = key_of(unit, toolchain, digest_of(unit.text));
  return unit;
}

Timer::Timer(Rig& rig, std::span<const Expectation> expectations, CacheState cache,
             const std::string& evictor)
    : rig_(&rig), expectations_(expectations), cache_(cache) {
  if (cache == CacheState::warm) return;
  eviction_span_.bytes = eviction_bytes(rig.device().info());
  eviction_memory_ = rig.device().allocate(eviction_span_.bytes);
  eviction_span_.memory = eviction_memory_.get();
  if (evictor.empty()) return;
  evictor_ = rig.device().load(evictor);
  fill_all(rig.device(), eviction_span_, {.type = ElementType::u32});
}

Samples Timer::sample(LoadedCandidate& candidate, const SamplingPlan& plan, Seconds checked_run) {
  if (!monitor_) monitor_ = make_monitor(rig_->device().info());
  monitor_->start();
  if (plan.includes_transfers) return sample_with_transfers(candidate, plan);
  const bool is_host = rig_->device().info().is_host;
  if (!is_host && (!since_last_use_ || since_last_use_->elapsed() > Seconds(1))) {
    // A GPU that has been idle starts on a slow clock.
    for (const Stopwatch warming; warming.elapsed() < Milliseconds(30);) {
      run(candidate, Outputs::poisoned);
    }
  }
  Samples samples = is_host && cache_ == CacheState::warm
                        ? sample_in_cache(candidate, plan, checked_run)
                        : sample_from_poison(candidate, plan, checked_run);
  since_last_use_.emplace();
  return samples;
}

// So that no run can skip its work on finding the answer already there.
Samples Timer::sample_from_poison(LoadedCandidate& candidate, const SamplingPlan& plan,
                                  Seconds checked_run) {
  Samples samples;
  const Seconds first = run_first(candidate);
  if (!plan.warms_up) samples.add(first);
  while (!has_enough_samples(samples, plan, checked_run)) {
    samples.add(run(candidate, Outputs::poisoned));
  }
  return samples;
}

// On the host, poisoning would pull the outputs into one core's cache. So only the first run starts
// from poison, unless the others are so much faster that they cannot be doing the same work.
Samples Timer::sample_in_cache(LoadedCandidate& candidate, const SamplingPlan& plan,
                               Seconds checked_run) {
  constexpr Seconds shortest_sample{10e-6};  // For the host's clock; shorter calls are batched.
  const bool may_batch =
      rig_->device().info().id.backend == Backend::cpu && !rig_->has_in_place_buffers();
  const Seconds first = run_first(candidate);
  Samples samples;
  int repeats = 1;
  Seconds time = first;
  for (const Stopwatch warming; plan.warms_up && warming.elapsed() < Milliseconds(2);) {
    time = run(candidate, Outputs::as_left);
  }
  for (;; time = run(candidate, Outputs::as_left, repeats)) {
    if (may_batch && repeats == 1 && time < shortest_sample / 2) {
      repeats = static_cast<int>(shortest_sample / std::max(time, Seconds(1e-8)));
      continue;
    }
    samples.add(time);
    if (has_enough_samples(samples, plan, checked_run)) break;
  }
  const Milliseconds plausible = 8 * samples.median() + Seconds(2e-6);
  if (first < plausible) return samples;
  Samples poisoned = sample_from_poison(candidate, {.exact_count = 3}, checked_run);
  return std::ranges::min(poisoned.milliseconds) < plausible.count() ? samples : poisoned;
}

// From and to ordinary host memory. A fixed input is handed over at prepare time, and so is left
// out.
Samples Timer::sample_with_transfers(LoadedCandidate& candidate, const SamplingPlan& plan) {
  Device& device = rig_->device();
  for (const GuardedBuffer& buffer : rig_->buffers()) {
    if (buffer.spec().is_output()) {
      staging_.resize(std::max(staging_.size(), buffer.spec().bytes()));
    }
  }
  rig_->load_inputs(0);
  Samples samples;
  while (samples.milliseconds.size() < plan.exact_count) {
    device.wait();
    const Stopwatch stopwatch;
    for (std::size_t index = 0; index < rig_->buffers().size(); ++index) {
      const GuardedBuffer& buffer = rig_->buffers()[index];
      if (!buffer.spec().is_input() || buffer.spec().is_fixed) continue;
      device.copy_in(buffer.data(), rig_->fixture().initial(0, index).data());
    }
    candidate.launch();
    for (const GuardedBuffer& buffer : rig_->buffers()) {
      if (buffer.spec().is_output()) device.copy_out(staging_.data(), buffer.data());
    }
    samples.add(stopwatch.elapsed());
  }
  return samples;
}

// It may start threads, and a run in which those crowd one core does not count.
Seconds Timer::run_first(LoadedCandidate& candidate) {
  const Seconds time = run(candidate, Outputs::poisoned);
  if (!rig_->device().info().is_host || !spread_threads()) return time;
  monitor_->start();  // They waited for each other, and not for another program.
  return run(candidate, Outputs::poisoned);
}

Seconds Timer::run(LoadedCandidate& candidate, Outputs outputs, int repeats) {
  rig_->load_inputs(0);
  if (outputs == Outputs::poisoned) {
    rig_->poison_outputs(Poison::high, expectations_);
    candidate.poison_working_scratch(Poison::high);
  }
  if (cache_ == CacheState::cold) evict(candidate);
  return candidate.time_launch(repeats);
}

// By reading. Writing would leave the cache dirty, and the candidate would pay to write it back.
void Timer::evict(const LoadedCandidate& candidate) {
  if (evictor_) {
    const DeviceInfo& info = rig_->device().info();
    const auto arguments = std::to_array<Argument>(
        {eviction_span_, Scalar{.type = ElementType::u64, .bits = eviction_span_.bytes / 16}});
    rig_->device().launch(evictor_->function("evict"), geometry_to_fill(info), arguments);
    return;
  }
  if (eviction_memory_->host_address() == nullptr) {
    fill_all(rig_->device(), eviction_span_, {.type = ElementType::u32});
    return;
  }
  rig_->device().wait();
  for (const auto& buffers : {rig_->buffers(), candidate.scratch()}) {
    for (const GuardedBuffer& buffer : buffers) {
      evict_from_caches({buffer.whole().memory->host_address(), buffer.whole().bytes});
    }
  }
}

}  // namespace burnish
