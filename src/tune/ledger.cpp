#include "tune/ledger.hpp"

#include <algorithm>

namespace burnish {

Ledger::Ledger(Store& store, const ProblemRecord& problem, std::uint64_t default_index)
    : store_(&store), problem_(store.find_or_add(problem)), default_index_(default_index) {}

void Ledger::reuse(const Space& space, Drafter& drafter, Retry retry,
                   const std::function<void(std::uint64_t, const Trial&)>& report) {
  struct Match {
    std::uint64_t index;
    std::int64_t id;
  };
  std::vector<Match> matches;
  for (const std::int64_t id : store_->trial_ids(problem_)) {
    const Trial trial = store_->load(id);
    const auto index = space.index_of(trial.kernel, trial.parameters);
    if (index && drafter.draft(space.at(*index)).digest == trial.digest) {
      matches.push_back({.index = *index, .id = id});
    }
  }
  // A retry, or two tuners at once, can leave several for one configuration: the latest counts.
  std::ranges::sort(matches, {},
                    [](const Match& match) { return std::pair(match.index, -match.id); });
  matches.erase(std::ranges::unique(matches, {}, &Match::index).begin(), matches.end());
  std::ranges::sort(matches, {}, &Match::id);

  for (const auto& [index, id] : matches) {
    Trial trial = store_->load(id);
    if (retry == Retry::failures && !trial.is_ok()) continue;
    trial.is_reused = true;
    reused_.push_back(index);
    count(index, trial);
    report(index, trial);
  }
  std::ranges::sort(reused_);
}

bool Ledger::was_reused(std::uint64_t index) const {
  return std::ranges::binary_search(reused_, index);
}

void Ledger::commit(std::uint64_t index, Trial& trial) {
  store_->add(problem_, trial);
  count(index, trial);
}

void Ledger::count(std::uint64_t index, const Trial& trial) {
  ids_.push_back(trial.id);
  tally_.add(trial);
  if (index == default_index_) default_trial_ = trial;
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
