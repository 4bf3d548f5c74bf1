#include "tune/final.hpp"

#include <algorithm>

namespace burnish {
namespace {

constexpr std::size_t fewest_finalists = 3;
constexpr double finalist_margin = 1.15;
constexpr std::size_t fewest_rounds = 3;
constexpr std::size_t most_rounds = 10;
constexpr Seconds enough_time{1};

std::size_t samples_per_round(const Trial& trial) {
  return trial.samples.median() > Milliseconds(20) ? 1 : 3;
}

class Final {
 public:
  Final(Runner& runner, std::span<Trial> finalists)
      : runner_(&runner), finalists_(finalists), samples_(finalists.size()) {}

  bool load(std::span<const Candidate> candidates) {
    for (std::size_t slot = 0; slot < finalists_.size(); ++slot) {
      const Trial& trial = finalists_[slot];
      const Verdict verdict =
          runner_->check(slot, trial, candidates[slot], trial.samples.median()).verdict;
      if (verdict.outcome == Outcome::launch_error && !order_.empty()) continue;
      if (!accept(slot, verdict)) return false;
      order_.push_back(slot);
    }
    return true;
  }

  // Each round starts one place later, so that nobody always follows the same rival.
  bool run_round() {
    for (const std::size_t slot : order_) {
      // A rival has had the caches and the threads since this one's last turn.
      const std::size_t count = samples_per_round(finalists_[slot]);
      const Measurement timed =
          runner_->time({.slot = slot, .plan = {.exact_count = count, .warms_up = count > 1}});
      if (!accept(slot, timed.verdict)) return false;
      samples_[slot].add(timed.samples);
      finalists_[slot].disturbance.add(timed.disturbance);
    }
    std::ranges::rotate(order_, order_.begin() + 1);
    return true;
  }

  void conclude() {
    for (const std::size_t slot : order_) {
      if (!accept(slot, runner_->recheck(slot).verdict)) return;
    }
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    for (const std::size_t slot : order_) {
      finalists_[slot].final_samples = samples_[slot];
      finalists_[slot].final_number =
          std::chrono::duration_cast<std::chrono::microseconds>(now).count();
    }
  }

 private:
  bool accept(std::size_t slot, const Verdict& verdict) {
    finalists_[slot].verdict = verdict;
    return verdict.is_ok();
  }

  Runner* runner_;
  std::span<Trial> finalists_;
  std::vector<Samples> samples_;
  std::vector<std::size_t> order_;
};

}  // namespace

std::vector<Trial> choose_finalists(const Tally& tally, const std::optional<Trial>& default_trial) {
  std::vector<Trial> finalists;
  for (const Trial& leader : tally.leaders()) {
    const double behind = leader.samples.median() / tally.leaders().front().samples.median();
    if (behind > (finalists.size() < fewest_finalists ? 2 : finalist_margin)) break;
    finalists.push_back(leader);
  }
  if (default_trial && default_trial->is_ok() &&
      std::ranges::find(finalists, default_trial->id, &Trial::id) == finalists.end()) {
    finalists.push_back(*default_trial);
  }
  return finalists;
}

// A trial's own steps again, with the final's samples in place of the search's.
Seconds least_final_time(std::span<const Trial> finalists) {
  Seconds total = finalists.empty() ? Seconds(0) : Seconds(0.1);
  for (const Trial& trial : finalists) {
    const Milliseconds each = trial.samples.median();
    const Milliseconds checks =
        std::max(trial.measure_time - each * trial.samples.milliseconds.size(), 2 * each);
    total += 1.25 * (checks + each * samples_per_round(trial));
  }
  return total;
}

void trim_finalists(std::vector<Trial>& finalists, Seconds time_left,
                    const std::optional<Trial>& default_trial) {
  for (std::size_t at = finalists.size(); at > 1 && least_final_time(finalists) > time_left; --at) {
    if (default_trial && default_trial->id == finalists[at - 1].id) continue;
    finalists.erase(finalists.begin() + static_cast<std::ptrdiff_t>(at - 1));
  }
}

bool have_met_before(std::span<const Trial> finalists) {
  return std::ranges::all_of(finalists, [&](const Trial& trial) {
    return trial.final_number != 0 && trial.final_number == finalists.front().final_number;
  });
}

void hold_final(Runner& runner, std::span<Trial> finalists, std::span<const Candidate> candidates,
                const std::function<std::optional<Seconds>()>& time_left) {
  Final final(runner, finalists);
  runner.set_up();
  const Stopwatch loading;
  if (!final.load(candidates)) return;
  const Seconds conclusion_time = loading.elapsed();  // Rechecking costs what checking did.

  const Stopwatch timing;
  for (std::size_t rounds = 1;; ++rounds) {
    if (!final.run_round()) return;
    const Seconds needed = 1.5 * (timing.elapsed() / rounds + conclusion_time);
    if (rounds == most_rounds || (rounds >= fewest_rounds && timing.elapsed() > enough_time) ||
        time_left().value_or(needed) < needed) {
      break;
    }
  }
  final.conclude();
}

}  // namespace burnish
