// Deadlines that a busy machine cannot trip: time spent waiting for a core does not count.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>

#include "core/time.hpp"

namespace burnish {

struct GroupUsage {
  Seconds processor_time{};
  std::int64_t resident_bytes = 0;
  bool wants_a_core = false;
};

// Fills in the entry of each process group, from /proc.
void read_usage(std::map<pid_t, GroupUsage>& groups);

class Watchdog {
 public:
  static constexpr Seconds interval{0.2};

  // Call it every `interval`. It gives the time charged to `step` so far.
  Seconds charge(std::uint64_t step, const GroupUsage& usage);

 private:
  std::optional<std::uint64_t> step_;
  Seconds charged_{};
  Seconds processor_time_{};
  Stopwatch since_last_;
};

}  // namespace burnish
