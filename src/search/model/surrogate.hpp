// Says how much each untried configuration of one kernel promises, from those that were tried.
#pragma once

#include "search/model/guide.hpp"
#include "search/strategies.hpp"

namespace burnish {

struct Evidence {
  std::vector<const Observation*> observations{};
  std::vector<float> scores{};  // One for each, on a scale that all kernels share.
  std::vector<Positions> pending{};
  std::size_t trials = 0;  // Of this kernel; the observations may be a selection.
};

class Surrogate {
 public:
  // The kernel must have more than one configuration.
  Surrogate(const Space& space, std::size_t kernel, const SearchOptions& options, Random& random);

  const Features& features() const { return features_; }
  std::span<const Positions> favourites() const;  // Of earlier runs.
  float trust() const { return trust_; }          // In those, from zero to one.

  void update(const Evidence& evidence, Random& random);
  // An optimistic score, less what a candidate may cost in time or by failing.
  std::vector<float> promise_of(std::span<const Positions> candidates) const;

 private:
  std::vector<float> rows_of(std::span<const Positions> configurations) const;
  std::vector<float> expected_scores(std::span<const Positions> configurations,
                                     std::span<const float> rows) const;

  ModelSettings settings_;
  bool weighs_cost_;
  Features features_;
  std::optional<Guide> guide_;
  GaussianProcess process_;
  std::size_t trials_ = 0;
  std::size_t adapted_at_ = 0;
  float trust_ = 0;
  float exploration_ = 0;
  float offset_ = 0;  // Of the scores from what was expected of them.
};

}  // namespace burnish
