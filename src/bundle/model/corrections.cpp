#include "bundle/model/corrections.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace burnish::bundle {
namespace {

using runtime::Correction;
using runtime::Place;
using Logs = std::map<std::size_t, double>;

double mean_of(const Logs& logs) {
  double sum = 0;
  for (const auto& [shape, value] : logs) sum += value;
  return logs.empty() ? 0 : sum / static_cast<double>(logs.size());
}

// Most of a residual is the shape's doing, such as leaving a cache, and hits all entries alike.
// Only the rest decides a pick, so it is smoothed apart.
struct Parts {
  std::array<Logs, 2> common{};  // By `has_formula`.
  std::vector<Logs> own{};
};

Parts parts_of(std::span<const Residuals> entries) {
  constexpr int rounds = 8;  // One would do if every entry were measured at every shape.
  Parts parts{.own = std::vector<Logs>(entries.size())};
  for (int round = 0; round < rounds; ++round) {
    std::array<std::map<std::size_t, Logs>, 2> by_shape;
    for (std::size_t at = 0; at < entries.size(); ++at) {
      const double level = mean_of(parts.own[at]);
      for (const auto& [shape, value] : entries[at].logs) {
        by_shape.at(entries[at].has_formula ? 1 : 0)[shape][at] = value - level;
      }
    }
    for (std::size_t at = 0; at < entries.size(); ++at) {
      const std::size_t kind = entries[at].has_formula ? 1 : 0;
      for (const auto& [shape, value] : entries[at].logs) {
        parts.common.at(kind)[shape] = mean_of(by_shape.at(kind)[shape]);
        parts.own[at][shape] = value - parts.common.at(kind)[shape];
      }
    }
  }
  return parts;
}

class Regression {
 public:
  Regression(std::span<const Place> places, const std::vector<double>& scales) : places_(places) {
    const runtime::Atlas atlas(places, scales);
    for (const Place& place : places) nearness_.push_back(atlas.nearness(place));
  }

  // Adds to the correction, if there is one. Gives minus twice the log of the likelihood.
  double fit(const Logs& logs, double noise, bool has_trend, Correction* correction) const {
    constexpr double level_variance = 10;
    if (logs.empty()) return 0;
    const std::vector<std::pair<std::size_t, double>> rows(logs.begin(), logs.end());
    const auto count = static_cast<Eigen::Index>(rows.size());
    const auto axes = static_cast<Eigen::Index>(has_trend ? places_.front().size() : 0);
    const double mean = mean_of(logs);
    Eigen::MatrixXd offsets(count, axes);
    Eigen::VectorXd values(count);
    for (Eigen::Index row = 0; row < count; ++row) {
      values[row] = rows[row].second - mean;
      for (Eigen::Index axis = 0; axis < axes; ++axis) {
        offsets(row, axis) = places_[rows[row].first][axis];
      }
    }
    const Eigen::RowVectorXd centre = offsets.colwise().mean();
    offsets.rowwise() -= centre;
    Eigen::MatrixXd covariance = offsets.lazyProduct(offsets.transpose());
    for (Eigen::Index row = 0; row < count; ++row) {
      for (Eigen::Index other = 0; other <= row; ++other) {
        covariance(row, other) += level_variance + nearness_[rows[row].first][rows[other].first];
      }
      covariance(row, row) += noise;
    }
    const Eigen::LLT<Eigen::MatrixXd> factor(covariance);
    const Eigen::VectorXd weights = factor.solve(values);
    if (correction != nullptr) {
      correction->trend.back() += mean + level_variance * weights.sum();
      for (Eigen::Index row = 0; row < count; ++row) {
        correction->weights[rows[row].first] += weights[row];
      }
      for (Eigen::Index axis = 0; axis < axes; ++axis) {
        const double slope = offsets.col(axis).dot(weights);
        correction->trend[axis] += slope;
        correction->trend.back() -= slope * centre[axis];
      }
    }
    // With the signal's variance at its most likely value.
    return static_cast<double>(count - 1) * std::log(values.dot(weights) + 1e-9) +
           2 * factor.matrixLLT().diagonal().array().log().sum();
  }

 private:
  std::span<const Place> places_;
  std::vector<std::vector<double>> nearness_;
};

// The time goes as the cube of their number, and these few numbers need no more.
std::vector<Residuals> thinned(std::span<const Residuals> entries, std::size_t shapes) {
  constexpr std::size_t most_shapes = 128;
  const std::size_t stride = (shapes + most_shapes - 1) / most_shapes;
  std::vector<Residuals> fewer(entries.begin(), entries.end());
  for (Residuals& entry : fewer) {
    std::erase_if(entry.logs, [&](const auto& each) { return each.first % stride != 0; });
  }
  return fewer;
}

}  // namespace

Smoothing choose_smoothing(std::span<const Place> places, std::span<const Residuals> entries) {
  constexpr double usual_scale = 0.5;  // Nearness halves at four times the size.
  constexpr std::size_t fewest_shapes = 6;
  Smoothing smoothing{.scales = std::vector(places.front().size(), usual_scale)};
  if (places.size() < fewest_shapes) return smoothing;

  const Parts parts = parts_of(thinned(entries, places.size()));
  const auto badness = [&] {
    const Regression regression(places, smoothing.scales);
    double total = regression.fit(parts.common[0], smoothing.common_noise, true, nullptr) +
                   regression.fit(parts.common[1], smoothing.common_noise, false, nullptr);
    for (const Logs& logs : parts.own) {
      const auto differs = [](const auto& each) { return each.second != 0; };
      if (std::ranges::any_of(logs, differs)) {
        total += regression.fit(logs, smoothing.own_noise, false, nullptr);
      }
    }
    return total;
  };
  double least = badness();
  const auto adjust = [&](double& number, double low, double high) {
    for (const double factor : {2.0, 0.5}) {
      while (number * factor >= low && number * factor <= high) {
        number *= factor;
        const double now = badness();
        if (!(now < least)) {
          number /= factor;
          break;
        }
        least = now;
      }
    }
  };
  for (int round = 0; round < 3; ++round) {
    adjust(smoothing.own_noise, 0.001, 30);
    adjust(smoothing.common_noise, 0.001, 30);
    for (std::size_t axis = 0; axis < smoothing.scales.size(); ++axis) {
      const auto differs = [&](const Place& each) { return each[axis] != places.front()[axis]; };
      if (std::ranges::any_of(places, differs)) adjust(smoothing.scales[axis], 1.0 / 32, 2);
    }
  }
  return smoothing;
}

std::vector<Correction> fit_corrections(std::span<const Place> places,
                                        std::span<const Residuals> entries,
                                        const Smoothing& smoothing) {
  const Parts parts = parts_of(entries);
  const Regression regression(places, smoothing.scales);
  const Correction none{.trend = std::vector<double>(smoothing.scales.size() + 1),
                        .weights = std::vector<double>(places.size())};
  std::array common{none, none};
  regression.fit(parts.common[0], smoothing.common_noise, true, common.data());
  regression.fit(parts.common[1], smoothing.common_noise, false, &common[1]);
  std::vector<Correction> corrections;
  for (std::size_t at = 0; at < entries.size(); ++at) {
    corrections.push_back(common.at(entries[at].has_formula ? 1 : 0));
    regression.fit(parts.own[at], smoothing.own_noise, false, &corrections.back());
  }
  return corrections;
}

}  // namespace burnish::bundle
