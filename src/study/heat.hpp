// Rows that are on their devices together, and take turns to be timed.
#pragma once

#include <deque>

#include "study/row.hpp"
#include "tune/runner.hpp"

namespace burnish::study {

struct HeatOptions {
  bool checks = true;
  bool is_for_a_bundle = false;  // Then the code is as it ships, and transfers are not timed.
  std::optional<std::size_t> iterations{};  // By default, until every row is stable.
  Seconds time_for_a_row{1};                // Then it stops all the same.
  std::optional<CacheState> cache{};
  std::optional<Seconds> timeout{};
  std::function<void(const std::string&)> on_progress = [](const std::string&) {};
};

// One kernel, as the user asked for it.
struct Entrant {
  Problem problem{};
  std::vector<std::string> pinned{};
  std::string setting{};
};

class Heat {
 public:
  // Borrows all three.
  Heat(Workshop& workshop, Picker& picker, const HeatOptions& options)
      : workshop_(&workshop), picker_(&picker), options_(&options) {}

  void enter(Entrant entrant);  // Starts compiling it.
  bool is_full() const;
  std::vector<Row> run() &&;

 private:
  struct Lane {
    Problem problem;
    Row row{};
    Workload workload{};
    std::optional<Space> space{};
    std::optional<Build> build{};
    std::optional<Candidate> candidate{};
    Runner* runner = nullptr;
    std::size_t slot = 0;
    std::uint64_t loaded_in = 0;  // Which worker.
  };

  void assign_runner(Lane& lane);
  void verify(Lane& lane);
  bool load(Lane& lane);
  void take_turn(Lane& lane, std::size_t round);
  bool needs_more(std::size_t rounds, Seconds spent) const;

  Workshop* workshop_;
  Picker* picker_;
  const HeatOptions* options_;
  std::deque<Lane> lanes_;
  std::map<Digest, Oracle> oracles_;  // Rows with the same inputs share their answers.
  std::map<std::pair<Digest, DeviceId>, Runner> runners_;
  double share_of_memory_ = 0;
};

}  // namespace burnish::study
