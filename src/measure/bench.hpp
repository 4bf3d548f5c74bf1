// Checks and times candidates on one device. A trial is three steps, each from other poison:
// `check`, `time`, and `recheck` on the second set of inputs.
#pragma once

#include "measure/candidate.hpp"
#include "measure/inspector.hpp"
#include "measure/sampling.hpp"

namespace burnish {

enum class CacheState : std::uint8_t { warm, cold };

struct BenchSetup {
  Workload workload{};
  std::vector<Expectation> expectations{};
  ScreenBinaries screens{};
  CacheState cache = CacheState::warm;
};

struct Measurement {
  Verdict verdict{};
  Resources resources{};
  Samples samples{};
  std::optional<Milliseconds> prepare_time{};
  Disturbance disturbance{};
};

// After a memory_error or a crash, neither the bench nor its process can be trusted.
class Bench : public Pinned {
 public:
  Bench(Device& device, BenchSetup setup, const Fixture& fixture, Pulse pulse);

  // Several candidates can be loaded at once, each in a slot. Failing or rechecking unloads one.
  Measurement check(std::size_t slot, const Candidate& candidate, const Deadlines& deadlines);
  // Unless `inspects`, what the timed runs wrote waits for the `recheck` that must come next.
  Measurement time(std::size_t slot, const SamplingPlan& plan, bool inspects);
  Measurement recheck(std::size_t slot);

 private:
  struct Slot {
    std::unique_ptr<LoadedCandidate> candidate;
    Seconds checked_run{};
    bool awaits_inspection = false;
  };

  Measurement attempt(std::size_t slot, const std::function<void(Slot&, Measurement&)>& step);
  void unload(std::size_t slot);
  Verdict run_checked(Slot& slot, std::size_t input_set, Poison poison);
  Verdict inspect_timed_runs(Slot& slot);
  Seconds take_sample(LoadedCandidate& candidate, int repeats);
  void warm_up(LoadedCandidate& candidate);
  void evict(const LoadedCandidate& candidate);

  BenchSetup setup_;
  Pulse pulse_;
  Rig rig_;
  Inspector inspector_;
  std::unique_ptr<Monitor> monitor_;
  std::unique_ptr<Memory> eviction_memory_;
  Span eviction_span_;
  std::optional<Stopwatch> since_last_timing_;
  std::vector<GuardedBuffer> spare_scratch_;
  std::map<std::size_t, Slot> slots_;
};

}  // namespace burnish
