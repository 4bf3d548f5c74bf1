#include "tune/tally.hpp"

#include <algorithm>
#include <cmath>

namespace burnish {
namespace {

constexpr std::size_t most_leaders = 12;
constexpr std::size_t most_groups = 32;  // Past this, a new cause joins its outcome's "others".

Milliseconds search_time(const Trial& trial) { return trial.samples.median(); }

bool agree(const std::vector<double>& a, const std::vector<double>& b) {
  double scale = 0;
  for (const double value : a) scale = std::max(scale, std::abs(value));
  return std::ranges::equal(a, b,
                            [&](double x, double y) { return std::abs(x - y) <= 0.01 * scale; });
}

}  // namespace

void Tally::add(const Trial& trial) {
  ++trials_;
  if (!trial.is_ok()) {
    add_failure(trial);
    return;
  }
  if (trial.disturbance.throttled || trial.disturbance.shared) ++disturbed_;
  const Milliseconds time = search_time(trial);
  if (leaders_.size() == most_leaders && time >= search_time(leaders_.back())) return;
  leaders_.insert(std::ranges::upper_bound(leaders_, time, {}, search_time), trial);
  if (leaders_.size() > most_leaders) leaders_.pop_back();
}

void Tally::add_failure(const Trial& trial) {
  ++failures_;
  std::pair key(trial.verdict.outcome, trial.verdict.cause());
  if (groups_.size() >= most_groups && !groups_.contains(key)) key.second.clear();
  FailureGroup& group = groups_[key];
  if (group.count++ == 0) group.example = trial;

  if (trial.verdict.outcome == Outcome::wrong_result) ++wrong_results_;
  if (trial.verdict.observed.empty()) return;
  const auto same = std::ranges::find_if(wrong_answers_, [&](const auto& answer) {
    return agree(answer.first, trial.verdict.observed);
  });
  if (same != wrong_answers_.end()) {
    ++same->second;
  } else if (wrong_answers_.size() < most_groups) {
    wrong_answers_.emplace_back(trial.verdict.observed, 1);
  }
}

std::optional<Milliseconds> Tally::best_time() const {
  return leaders_.empty() ? std::nullopt : std::optional(search_time(leaders_.front()));
}

std::vector<FailureGroup> Tally::failure_groups() const {
  std::vector<FailureGroup> groups;
  groups.reserve(groups_.size());
  for (const auto& [cause, group] : groups_) groups.push_back(group);
  std::ranges::stable_sort(groups, std::greater(), &FailureGroup::count);
  return groups;
}

std::optional<std::uint64_t> Tally::wrong_consensus() const {
  const std::uint64_t answered = trials_ - failures_ + wrong_results_;
  for (const auto& [answer, count] : wrong_answers_) {
    if (count >= 2 && 2 * count > answered) return count;
  }
  return std::nullopt;
}

}  // namespace burnish
