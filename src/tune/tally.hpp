// What a run's trials add up to, in memory that does not grow with their number.
#pragma once

#include <map>

#include "measure/trial.hpp"

namespace burnish {

struct FailureGroup {
  std::uint64_t count = 0;
  Trial example{};
};

class Tally {
 public:
  void add(const Trial& trial);

  std::uint64_t trials() const { return trials_; }
  std::uint64_t failures() const { return failures_; }
  std::uint64_t disturbed() const { return disturbed_; }

  // The fastest few by the search's own timing, fastest first.
  const std::vector<Trial>& leaders() const { return leaders_; }
  std::optional<Milliseconds> best_time() const;

  std::vector<FailureGroup> failure_groups() const;  // By cause, largest first.

  // How many candidates give the same wrong answer, if that is most of those that ran.
  std::optional<std::uint64_t> wrong_consensus() const;

 private:
  void add_failure(const Trial& trial);

  std::uint64_t trials_ = 0;
  std::uint64_t failures_ = 0;
  std::uint64_t wrong_results_ = 0;
  std::uint64_t disturbed_ = 0;
  std::vector<Trial> leaders_;
  std::map<std::pair<Outcome, std::string>, FailureGroup> groups_;
  std::vector<std::pair<std::vector<double>, std::uint64_t>> wrong_answers_;
};

}  // namespace burnish
