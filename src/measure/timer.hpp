// Takes a loaded candidate's samples, on the first set of inputs.
#pragma once

#include "compile/unit.hpp"
#include "measure/candidate.hpp"
#include "measure/sampling.hpp"

namespace burnish {

enum class CacheState : std::uint8_t { warm, cold };
inline std::string name_of(CacheState cache) { return cache == CacheState::cold ? "cold" : "warm"; }

// A kernel that displaces all else from a GPU's caches.
Unit evictor_unit(const DeviceInfo& device, const Toolchain& toolchain);

class Timer {
 public:
  // Borrows the rig and the expectations.
  Timer(Rig& rig, std::span<const Expectation> expectations, CacheState cache,
        const std::string& evictor);

  // The outputs start from high poison, and are left as the last run wrote them.
  Samples sample(LoadedCandidate& candidate, const SamplingPlan& plan, Seconds checked_run);

  Disturbance disturbance() { return monitor_->finish(); }  // Since those began.

 private:
  enum class Outputs : std::uint8_t { poisoned, as_left };

  Seconds run(LoadedCandidate& candidate, Outputs outputs, int repeats = 1);
  Seconds run_first(LoadedCandidate& candidate);
  Samples sample_in_cache(LoadedCandidate& candidate, const SamplingPlan& plan,
                          Seconds checked_run);
  Samples sample_from_poison(LoadedCandidate& candidate, const SamplingPlan& plan,
                             Seconds checked_run);
  Samples sample_with_transfers(LoadedCandidate& candidate, const SamplingPlan& plan);
  void evict(const LoadedCandidate& candidate);

  Rig* rig_;
  std::span<const Expectation> expectations_;
  CacheState cache_;
  std::unique_ptr<Memory> eviction_memory_;
  Span eviction_span_;
  std::unique_ptr<Module> evictor_;
  std::unique_ptr<Monitor> monitor_;
  std::vector<std::byte> staging_;
  std::optional<Stopwatch> since_last_use_;
};

}  // namespace burnish
