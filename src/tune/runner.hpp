// Drives the worker through checks and timings, and replaces it when a candidate spoils it.
#pragma once

#include "tune/oracle.hpp"

namespace burnish {

struct RunnerOptions {
  CacheState cache = CacheState::warm;
  std::optional<Seconds> timeout{};  // For one run of a candidate; by default, from known times.
};

struct WorkerTimes {
  Seconds setup{};  // Inputs, the reference, and starting workers.
  Seconds checking{};
  Seconds timing{};
};

class Runner {
 public:
  // Borrows all but the options.
  Runner(Workshop& workshop, const Problem& problem, const Workload& workload, Oracle& oracle,
         const RunnerOptions& options);

  // Submits the reference and the screens, so that they compile ahead of the candidates.
  void start_compiling();
  // Establishes the right answers and readies a worker, unless that is done.
  void set_up();

  // Completes the trial of a built candidate. With no `best`, its deadline is generous.
  void measure(Trial& trial, const Candidate& candidate, std::optional<Milliseconds> best);

  // A trial's steps, for a final, after `set_up`. After a memory_error, crash or timeout, every
  // slot is empty.
  Measurement check(std::size_t slot, const Trial& trial, const Candidate& candidate,
                    std::optional<Milliseconds> best);
  Measurement time(const Time& request);
  Measurement recheck(std::size_t slot);

  const std::optional<Baseline>& baseline() const { return baseline_; }
  const WorkerTimes& times() const { return times_; }

 private:
  void measure_once(Trial& trial, const Candidate& candidate, std::optional<Milliseconds> best);
  Measurement ask(const Request& request, Seconds& spent);
  ScreenBinaries finish_screens();
  void replace_worker();

  Workshop* workshop_;
  const Problem* problem_;
  const Workload* workload_;
  Oracle* oracle_;
  RunnerOptions options_;
  std::map<ElementType, std::shared_ptr<const CompileJob>> screens_;
  std::optional<Baseline> baseline_;
  bool has_bench_ = false;
  bool has_residue_ = false;
  int trials_in_worker_ = 0;
  WorkerTimes times_;
};

}  // namespace burnish
