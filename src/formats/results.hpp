// What an export is made from: one problem's current trials, streamed from the store.
#pragma once

#include "store/store.hpp"

namespace burnish {

class Results {
 public:
  // With `kernels`, only theirs. Throws an InputError if that leaves no trial.
  Results(Store& store, StoredProblem problem, std::span<const std::string> kernels = {});

  const StoredProblem& problem() const { return problem_; }
  std::size_t size() const { return ids_.size(); }
  const std::vector<std::string>& kernels() const { return kernels_; }
  const std::vector<std::string>& parameters() const { return parameters_; }  // Of any kernel.
  // What tuning last chose; if that was cut short or is outdated, the fastest.
  const std::optional<Trial>& winner() const { return winner_; }

  void for_each(const std::function<void(const Trial&)>& visit) const;  // Oldest first.

 private:
  Store* store_;
  StoredProblem problem_;
  std::vector<std::int64_t> ids_;
  std::vector<std::string> kernels_;
  std::vector<std::string> parameters_;
  std::optional<Trial> winner_;
};

}  // namespace burnish
