// The tuner's one place to block. It hears from every helper and holds each to its limits.
#pragma once

#include <functional>

#include "worker/helper.hpp"

namespace burnish {

class Supervisor {
 public:
  Janitor& janitor() { return janitor_; }

  // Returns when a helper has answered, a signal has come, or a few hundredths of a second passed.
  void wait();

  // Called at the end of every wait.
  void on_wake(std::function<void()> listener) { listeners_.push_back(std::move(listener)); }
  // Called after those, until it is replaced. It may throw, to abandon what was being waited for.
  void set_lookout(std::function<void()> lookout) { lookout_ = std::move(lookout); }

 private:
  friend class Helper;
  void enforce_limits();

  Janitor janitor_;
  std::vector<Helper*> helpers_;
  std::vector<std::function<void()>> listeners_;
  std::function<void()> lookout_;
  Stopwatch since_inspection_;
};

}  // namespace burnish
