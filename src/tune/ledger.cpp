#include "tune/ledger.hpp"

#include <algorithm>

#include "worker/helper.hpp"

namespace burnish {

Ledger::Ledger(Store& store, const ProblemRecord& problem, Point default_point, Digest limits)
    : store_(&store),
      problem_(store.find_or_add(problem)),
      default_point_(std::move(default_point)),
      limits_(limits) {}

// Passing a limit is no verdict on the kernel, so that trial stands only under the same limits.
Digest Ledger::digest_for(const Verdict& verdict, Digest draft) const {
  const bool passed_a_limit = verdict.outcome == Outcome::timeout ||
                              verdict.message.find(out_of_memory_words) != std::string::npos;
  return passed_a_limit ? Hasher().add(draft, limits_).digest() : draft;
}

void Ledger::record_outputs(const Workload& workload, const Baseline& baseline) {
  std::vector<CheckedOutput> outputs;
  for (std::size_t at = 0; at < workload.buffers.size(); ++at) {
    const auto& [tolerance, peak, caveat] = baseline.buffers[at];
    if (!workload.buffers[at].is_output()) continue;
    outputs.push_back({.name = workload.buffers[at].name,
                       .absolute = tolerance.absolute,
                       .relative = tolerance.relative,
                       .caveat = caveat});
  }
  store_->set_outputs(problem_, outputs);
}

void Ledger::reuse(const Space& space, Drafter& drafter, Retry retry,
                   const std::function<void(const Point&, const Trial&)>& report) {
  struct Match {
    std::uint64_t key;
    std::int64_t id;
  };
  std::vector<Match> matches;
  for (const std::int64_t id : store_->trial_ids(problem_)) {
    const Trial trial = store_->load(id);
    const auto point = space.find(trial.kernel, trial.parameters);
    if (point &&
        digest_for(trial.verdict, drafter.draft(space.at(*point)).digest) == trial.digest) {
      matches.push_back({.key = key_of(*point), .id = id});
    }
  }
  // A retry, or two tuners at once, can leave several for one configuration: the latest counts.
  std::ranges::sort(matches, {},
                    [](const Match& match) { return std::pair(match.key, -match.id); });
  matches.erase(std::ranges::unique(matches, {}, &Match::key).begin(), matches.end());
  std::ranges::sort(matches, {}, &Match::id);

  for (const auto& [key, id] : matches) {
    Trial trial = store_->load(id);
    if (retry == Retry::failures && !trial.is_ok()) continue;
    trial.is_reused = true;
    reused_.push_back(key);
    const Point point = *space.find(trial.kernel, trial.parameters);
    count(point, trial);
    report(point, trial);
  }
  std::ranges::sort(reused_);
}

bool Ledger::was_reused(const Point& point) const {
  return std::ranges::binary_search(reused_, key_of(point));
}

void Ledger::commit(const Point& point, Trial& trial) {
  trial.digest = digest_for(trial.verdict, trial.digest);
  store_->add(problem_, trial);
  count(point, trial);
}

void Ledger::count(const Point& point, const Trial& trial) {
  ids_.push_back(trial.id);
  tally_.add(trial);
  if (point == default_point_) default_trial_ = trial;
}

void Ledger::revise(std::span<const Trial> trials) {
  store_->update(trials);
  for (const Trial& trial : trials) {
    if (default_trial_ && default_trial_->id == trial.id) default_trial_ = trial;
  }
  if (std::ranges::all_of(trials, &Trial::is_ok)) return;
  tally_ = {};  // A leader has fallen, and only the store knows who was next.
  for (std::size_t at = 0; at < ids_.size(); ++at) {
    Trial trial = store_->load(ids_[at]);
    trial.is_reused = at < reused_.size();
    tally_.add(trial);
  }
}

}  // namespace burnish
