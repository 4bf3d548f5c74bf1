// Compiles units in helper processes, several at once, and each at most once.
#pragma once

#include <deque>

#include "compile/cache.hpp"
#include "worker/supervisor.hpp"

namespace burnish {

struct CompileOptions {
  std::optional<std::int64_t> jobs{};          // By default, one for each core.
  Seconds timeout{60};                         // Not counting waits for a core.
  std::optional<std::int64_t> memory_bytes{};  // By default, a job's share of the machine.

  // For the rest of the workshop.
  std::function<void()> on_wait = [] {};  // Whenever it wakes. It may throw, to abandon the job.
  bool runs_kernels_here = false;         // As host launchers need.
};

struct CompileCounts {
  std::uint64_t compiled = 0;
  std::uint64_t from_cache = 0;
  Seconds time{};  // Summed over the compilers.
};

struct CompileJob {
  Unit unit{};
  std::optional<Compiled> result{};
};

class CompilePool : public Pinned {
 public:
  CompilePool(Supervisor& supervisor, const CompileOptions& options);

  std::size_t jobs() const { return slots_.size(); }
  CompileCounts take_counts() { return std::exchange(counts_, {}); }  // Since the last call.

  // It may wait for what was submitted. Throws a SystemError if the device has no compiler.
  Toolchain toolchain(const DeviceInfo& device);

  // The result comes during some later Supervisor::wait, if it is not there already.
  std::shared_ptr<const CompileJob> submit(Unit unit);
  bool has_compiled(Digest key) const { return cache_.get(key).has_value(); }
  void cancel_all();

  // Freezes the compilers, mid-compile if need be.
  void set_paused(bool is_paused);

  // Runs before each result is kept, and may throw to reject it.
  void before_keeping(std::function<void()> check) { before_keeping_ = std::move(check); }

 private:
  struct Slot {
    std::unique_ptr<Helper> helper;
    std::shared_ptr<CompileJob> job;
    int jobs_done = 0;
    Seconds paused{};
  };

  void advance();
  Helper& helper_in(Slot& slot, const DeviceInfo& device);
  void finish(Slot& slot, Answer answer);
  std::optional<Compiled> find_cached(Digest key) const;

  Supervisor* supervisor_;
  CompileCache cache_;
  Limits limits_;
  std::vector<Slot> slots_;
  std::deque<std::shared_ptr<CompileJob>> queue_;
  std::map<Digest, std::shared_ptr<CompileJob>> known_;  // The unfinished and the recent.
  std::deque<Digest> finished_;
  std::optional<Stopwatch> pause_;
  std::function<void()> before_keeping_ = [] {};
  CompileCounts counts_;
};

}  // namespace burnish
