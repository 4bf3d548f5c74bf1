// When a search ends. Trials from the store are reported first, marked as reused.
#pragma once

#include <atomic>
#include <memory>

#include "measure/trial.hpp"

namespace burnish {

// Counts the trials since the last that gained 1%. Less is more likely noise.
class Drought {
 public:
  void update(std::optional<Milliseconds> time);  // Nothing, for a failure.
  void forget_length() { length_ = 0; }
  std::uint64_t length() const { return length_; }
  bool has_best() const { return best_.has_value(); }

 private:
  std::optional<Milliseconds> best_;
  std::uint64_t length_ = 0;
};

// Says when a search that learns has little left to gain. It depends on the results alone, so a
// run that is resumed stops where it did.
class Convergence {
 public:
  Convergence() = default;  // Never.
  explicit Convergence(Exact space_size);

  // An earlier search's trials set the time to beat, and say nothing of what is left.
  void update(std::optional<Milliseconds> time, bool is_of_earlier_search) {
    drought_.update(time);
    if (is_of_earlier_search) drought_.forget_length();
  }
  bool is_reached() const { return drought_.has_best() && drought_.length() >= patience_; }

 private:
  Drought drought_;
  std::uint64_t patience_ = ~std::uint64_t{0};
};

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

// These five count reused trials too.
Stop stop_after_trials(std::uint64_t count);
Stop stop_after_fraction(double fraction_of_space);
Stop stop_at_target(Milliseconds time);
Stop stop_on_plateau(std::uint64_t trials_without_gain);
Stop stop_on_convergence();

// These count this run alone. A failure is any outcome but `ok`.
Stop stop_after_time(Seconds budget);  // From now.
Stop stop_after_failures(std::uint64_t count);
Stop stop_at_failure_fraction(double fraction);

// A signal handler may set the flag, which must outlive the condition.
Stop stop_on_interrupt(const std::atomic<bool>& flag);

Stop stop_when_any(std::vector<Stop> conditions);
Stop stop_when_all(std::vector<Stop> conditions);

}  // namespace burnish
