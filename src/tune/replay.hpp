// Runs a strategy against recorded results, which it sees only as it asks for them.
#pragma once

#include "formats/recording.hpp"
#include "search/stop.hpp"
#include "search/strategies.hpp"

namespace burnish {

struct ReplayedTrial {
  const RecordedTrial* recorded = nullptr;
  Milliseconds clock{};     // When it would have ended.
  Milliseconds proposal{};  // What choosing it really took. The clock leaves that out.
};

struct ReplayedRun {
  std::vector<ReplayedTrial> trials{};  // In the order that they ended.
  const RecordedTrial* best = nullptr;
  std::string stopped_by{};
};

class Replay {
 public:
  // The recording must outlive it. Of rows with one configuration, the last counts.
  explicit Replay(const Recording& recording);

  const Space& space() const { return space_; }
  const RecordedTrial* optimum() const { return optimum_; }  // Null if every trial failed.

  // `jobs` trials are pending at a time. They compile side by side, and take turns on the device.
  ReplayedRun run(SearchOptions options, StopCondition& stop, std::size_t jobs,
                  std::optional<Seconds> time_limit) const;

 private:
  Space space_;
  std::unordered_map<std::uint64_t, const RecordedTrial*> by_key_;
  const RecordedTrial* optimum_ = nullptr;
};

PastRun past_run_of(const Recording& recording);

}  // namespace burnish
