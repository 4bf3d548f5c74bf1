#include "search/stop.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"

namespace burnish {
namespace {

class TrialCount : public StopCondition {
 public:
  explicit TrialCount(std::uint64_t limit) : limit_(limit) {}
  void initialize(std::uint64_t space_size) override { space_size_ = space_size; }
  void update(const Trial& /*trial*/) override { ++count_; }
  bool is_fulfilled() const override { return count_ >= limit_; }
  std::string status() const override {
    return formatted("{}/{} trials", count_, std::min(limit_, space_size_));
  }
  std::string name() const override { return "trials"; }
  std::optional<std::uint64_t> trials_left() const override {
    return limit_ - std::min(count_, limit_);
  }

 protected:
  void set_limit(std::uint64_t limit) { limit_ = limit; }

 private:
  std::uint64_t limit_;
  std::uint64_t count_ = 0;
  std::uint64_t space_size_ = ~std::uint64_t{0};
};

class SpaceFraction final : public TrialCount {
 public:
  explicit SpaceFraction(double fraction) : TrialCount(1), fraction_(fraction) {}
  void initialize(std::uint64_t space_size) override {
    TrialCount::initialize(space_size);
    // Rounded up, but 0.07 of 100 is 7 although the product in binary is a little more.
    set_limit(static_cast<std::uint64_t>(
        std::ceil(fraction_ * static_cast<double>(space_size) * (1 - 1e-15))));
  }
  std::string name() const override { return "fraction"; }

 private:
  double fraction_;
};

class Target final : public StopCondition {
 public:
  explicit Target(Milliseconds target) : target_(target) {}
  void update(const Trial& trial) override {
    is_met_ = is_met_ || (trial.is_ok() && trial.time() <= target_);
  }
  bool is_fulfilled() const override { return is_met_; }
  std::string status() const override {
    return formatted("target {} {}", format_time(target_), is_met_ ? "met" : "not met");
  }
  std::string name() const override { return "target"; }

 private:
  Milliseconds target_;
  bool is_met_ = false;
};

class Plateau final : public StopCondition {
 public:
  explicit Plateau(std::uint64_t limit) : limit_(limit) {}
  void update(const Trial& trial) override { drought_.update(trial.search_time()); }
  bool is_fulfilled() const override { return drought_.length() >= limit_; }
  std::string status() const override {
    return formatted("{}/{} without gain", drought_.length(), limit_);
  }
  std::string name() const override { return "plateau"; }

 private:
  std::uint64_t limit_;
  Drought drought_;
};

class Converged final : public StopCondition {
 public:
  void initialize(std::uint64_t space_size) override { convergence_ = Convergence(space_size); }
  void update(const Trial& trial) override {
    convergence_.update(trial.search_time(), trial.is_of_earlier_search);
  }
  bool is_fulfilled() const override { return convergence_.is_reached(); }
  std::string status() const override { return "until converged"; }
  std::string name() const override { return "converged"; }

 private:
  Convergence convergence_;
};

class TimeBudget final : public StopCondition {
 public:
  explicit TimeBudget(Seconds budget) : budget_(budget) {}
  bool is_fulfilled() const override { return clock_.elapsed() >= budget_; }
  std::string status() const override {
    return formatted("{:.0f}/{:.4g} s", clock_.elapsed().count(), budget_.count());
  }
  std::string name() const override { return "time"; }
  std::optional<Seconds> time_left() const override { return budget_ - clock_.elapsed(); }

 private:
  Seconds budget_;
  Stopwatch clock_;
};

class FailureCounter : public StopCondition {
 public:
  void update(const Trial& trial) override {
    if (trial.is_reused) return;
    ++trials_;
    if (!trial.is_ok()) ++failures_;
  }

 protected:
  std::uint64_t trials() const { return trials_; }
  std::uint64_t failures() const { return failures_; }

 private:
  std::uint64_t trials_ = 0;
  std::uint64_t failures_ = 0;
};

class FailureCount final : public FailureCounter {
 public:
  explicit FailureCount(std::uint64_t limit) : limit_(limit) {}
  bool is_fulfilled() const override { return failures() >= limit_; }
  std::string status() const override { return formatted("{}/{} failures", failures(), limit_); }
  std::string name() const override { return "max_failures"; }

 private:
  std::uint64_t limit_;
};

class FailureFraction final : public FailureCounter {
 public:
  explicit FailureFraction(double limit) : limit_(limit) {}
  bool is_fulfilled() const override {
    constexpr std::uint64_t fewest_trials = 10;  // Or a first failure would be 100%.
    return trials() >= fewest_trials && fraction() >= limit_;
  }
  std::string status() const override {
    return formatted("{:.0f}/{:.0f}% failing", 100 * fraction(), 100 * limit_);
  }
  std::string name() const override { return "max_failure_fraction"; }

 private:
  double fraction() const {
    return static_cast<double>(failures()) / static_cast<double>(std::max(trials(), 1UL));
  }

  double limit_;
};

class Interrupt final : public StopCondition {
 public:
  explicit Interrupt(const std::atomic<bool>& flag) : flag_(&flag) {}
  bool is_fulfilled() const override { return *flag_; }
  std::string status() const override { return *flag_ ? "interrupted" : ""; }
  std::string name() const override { return "interrupt"; }
  std::optional<Seconds> time_left() const override {
    return *flag_ ? std::optional(Seconds(0)) : std::nullopt;
  }

 private:
  const std::atomic<bool>* flag_;
};

}  // namespace

void Drought::update(std::optional<Milliseconds> time) {
  constexpr double least_gain = 0.01;
  ++length_;
  if (!time || (best_ && *time >= *best_ * (1 - least_gain))) return;
  best_ = time;
  length_ = 0;
}

// What there is to learn grows with the number of choices that make a configuration.
Convergence::Convergence(Exact space_size)
    : patience_(static_cast<std::uint64_t>(std::max<Exact>(30, 5 * std::log2(space_size)))) {}

Stop stop_on_convergence() { return std::make_unique<Converged>(); }
Stop stop_after_trials(std::uint64_t count) { return std::make_unique<TrialCount>(count); }
Stop stop_after_fraction(double fraction_of_space) {
  return std::make_unique<SpaceFraction>(fraction_of_space);
}
Stop stop_at_target(Milliseconds time) { return std::make_unique<Target>(time); }
Stop stop_on_plateau(std::uint64_t trials_without_gain) {
  return std::make_unique<Plateau>(trials_without_gain);
}
Stop stop_after_time(Seconds budget) { return std::make_unique<TimeBudget>(budget); }
Stop stop_after_failures(std::uint64_t count) { return std::make_unique<FailureCount>(count); }
Stop stop_at_failure_fraction(double fraction) {
  return std::make_unique<FailureFraction>(fraction);
}
Stop stop_on_interrupt(const std::atomic<bool>& flag) { return std::make_unique<Interrupt>(flag); }

}  // namespace burnish
