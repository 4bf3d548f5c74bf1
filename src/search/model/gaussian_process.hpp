// Regression that knows its own doubt: a Matérn 5/2 Gaussian process with a weight for each group
// of features, plus a constant and a linear trend.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/random.hpp"

namespace burnish {

// Features that share a weight. A larger weight means that the target changes faster along them.
struct FeatureGroup {
  std::size_t width = 1;
  float log_weight = 0;  // Expected beforehand, give or take `doubt`.
  float doubt = 1;
};

// A row holds each group's features in turn, then those of the trend.
struct FeatureLayout {
  std::vector<FeatureGroup> groups{};
  std::size_t trend_width = 0;
};

class GaussianProcess {
 public:
  explicit GaussianProcess(const FeatureLayout& layout);
  GaussianProcess(GaussianProcess&&) noexcept;
  GaussianProcess& operator=(GaussianProcess&&) noexcept;
  GaussianProcess(const GaussianProcess&) = delete;
  GaussianProcess& operator=(const GaussianProcess&) = delete;
  ~GaussianProcess();

  // Moves the weights towards those that explain one value for each row. Steps add up over calls.
  void adapt(std::span<const float> rows, std::span<const float> values, int steps, Random& random);

  // Each target has a value for each of the first rows. Any further rows are pending: they take
  // away doubt, and leave the means as they are.
  void condition(std::span<const float> rows, std::span<const std::vector<float>> targets);

  struct Predictions {
    std::vector<std::vector<float>> means{};  // For each target, for each row.
    std::vector<float> deviations{};
  };
  Predictions predict(std::span<const float> rows) const;
  std::vector<float> predict_mean(std::span<const float> rows) const;  // Of the first target.

 private:
  class State;  // Hidden so that Eigen is compiled once.
  std::unique_ptr<State> state_;
};

}  // namespace burnish
