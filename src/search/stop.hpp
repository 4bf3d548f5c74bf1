// When a search ends. Trials from the store are reported first, marked as reused.
#pragma once

#include <atomic>
#include <memory>

#include "measure/trial.hpp"

namespace burnish {

class StopCondition : public Pinned {
 public:
  virtual void initialize(std::uint64_t /*space_size*/) {}
  virtual void update(const Trial& /*trial*/) {}
  virtual bool is_fulfilled() const = 0;
  virtual std::string status() const = 0;  // "12/200 trials"
  virtual std::string name() const = 0;    // For `stopped_by`.

  // By when it is sure to be fulfilled, if that is known: no work is started beyond it.
  virtual std::optional<std::uint64_t> trials_left() const { return std::nullopt; }
  virtual std::optional<Seconds> time_left() const { return std::nullopt; }
};

using Stop = std::unique_ptr<StopCondition>;

// These four count reused trials too.
Stop stop_after_trials(std::uint64_t count);
Stop stop_after_fraction(double fraction_of_space);
Stop stop_at_target(Milliseconds time);
Stop stop_on_plateau(std::uint64_t trials_without_gain);

// These count this run alone. A failure is any outcome but `ok`.
Stop stop_after_time(Seconds budget);  // From now.
Stop stop_after_failures(std::uint64_t count);
Stop stop_at_failure_fraction(double fraction);

// A signal handler may set the flag, which must outlive the condition.
Stop stop_on_interrupt(const std::atomic<bool>& flag);

Stop stop_when_any(std::vector<Stop> conditions);
Stop stop_when_all(std::vector<Stop> conditions);

}  // namespace burnish
