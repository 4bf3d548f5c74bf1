#include "search/model/gaussian_process.hpp"

#include <Eigen/Cholesky>

namespace burnish {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXf;  // Of features, a column for each configuration.
using Vector = Eigen::VectorXf;
using Grid = Eigen::ArrayXXf;

constexpr float constant_variance = 1;
constexpr float least_noise = 1e-3F;  // Keeps the factorisation sound in single precision.

// The weights wander a little about their best values, so that early guesses do not harden.
constexpr float step_size = 0.15F;
constexpr float temperature = 0.15F;

// These follow the groups' weights.
enum Scale : std::uint8_t { amplitude, noise, trend, scale_count };
constexpr std::array<float, scale_count> expected_log_scales{0.3F, -6, -1};

// sqrt(5) times the distance between each pair of columns.
Grid distances(const Matrix& a, const Matrix& b) {
  Matrix squares = a.transpose() * b;
  squares = ((-2 * squares).colwise() + a.colwise().squaredNorm().transpose()).rowwise() +
            b.colwise().squaredNorm();
  return (5 * squares.array().max(1e-12F)).sqrt().min(40);  // Beyond that lie slow denormals.
}

Grid matern(const Grid& distance) {
  return (1 + distance + distance.square() / 3) * (-distance).exp();
}

}  // namespace

class GaussianProcess::State {
 public:
  explicit State(const FeatureLayout& layout)
      : groups_(std::ssize(layout.groups)),
        trend_width_(static_cast<Index>(layout.trend_width)),
        expected_(groups_ + scale_count),
        doubt_(Vector::Ones(groups_ + scale_count)),
        mean_square_slope_(Vector::Ones(groups_ + scale_count)) {
    for (Index group = 0; group < groups_; ++group) {
      const auto [width, log_weight, doubt] = layout.groups[group];
      group_of_.insert(group_of_.end(), width, group);
      expected_[group] = log_weight;
      doubt_[group] = doubt;
    }
    std::ranges::copy(expected_log_scales, expected_.begin() + groups_);
    logs_ = expected_;
  }

  // A step of Langevin dynamics on the log posterior, scaled for each weight as in RMSProp.
  void step(std::span<const float> rows, std::span<const float> values, Random& random) {
    const Vector slope = likelihood_slope(weighted(rows), Eigen::Map<const Vector>(
                                                              values.data(), std::ssize(values))) -
                         (logs_ - expected_).cwiseQuotient(doubt_.cwiseAbs2());
    if (!slope.allFinite()) return;
    for (Index at = 0; at < logs_.size(); ++at) {
      mean_square_slope_[at] = std::lerp(mean_square_slope_[at], slope[at] * slope[at], 0.1F);
      const float size = step_size / (std::sqrt(mean_square_slope_[at]) + 0.3F);
      logs_[at] += size * slope[at] +
                   std::sqrt(2 * size * temperature) * static_cast<float>(random.normal());
    }
  }

  void condition(std::span<const float> rows, std::span<const std::vector<float>> targets) {
    known_ = weighted(rows);
    factorise(covariance(known_, known_));
    const Index observed = std::ssize(targets.front());
    coefficients_.resize(observed, std::ssize(targets));
    for (Index at = 0; at < coefficients_.cols(); ++at) {
      std::ranges::copy(targets[at], coefficients_.col(at).begin());
    }
    // The leading block of a Cholesky factor is the factor of the leading block.
    const Matrix leading = factor_.matrixLLT().topLeftCorner(observed, observed);
    leading.triangularView<Eigen::Lower>().solveInPlace(coefficients_);
    leading.triangularView<Eigen::Lower>().transpose().solveInPlace(coefficients_);
  }

  Predictions predict(std::span<const float> rows, bool wants_deviations) const {
    const Inputs asked = weighted(rows);
    Matrix shared = covariance(known_, asked);
    Predictions predictions;
    for (Index target = 0; target < coefficients_.cols(); ++target) {
      const Vector means =
          shared.topRows(coefficients_.rows()).transpose() * coefficients_.col(target);
      predictions.means.emplace_back(means.begin(), means.end());
    }
    if (!wants_deviations) return predictions;
    factor_.matrixLLT().triangularView<Eigen::Lower>().solveInPlace(shared);
    for (Index at = 0; at < shared.cols(); ++at) {
      const float prior = scale(amplitude) + constant_variance + asked.trend.col(at).squaredNorm();
      predictions.deviations.push_back(
          std::sqrt(std::max(prior - shared.col(at).squaredNorm(), 1e-5F)));
    }
    return predictions;
  }

 private:
  struct Inputs {
    Matrix features;
    Matrix trend;
  };

  float scale(Scale which) const { return std::exp(logs_[groups_ + which]); }

  Inputs weighted(std::span<const float> rows) const {
    const Index width = std::ssize(group_of_);
    const Eigen::Map<const Matrix> all(rows.data(), width + trend_width_,
                                       std::ssize(rows) / (width + trend_width_));
    Vector roots(width);
    for (Index at = 0; at < width; ++at) roots[at] = std::exp(logs_[group_of_[at]] / 2);
    return {.features = roots.asDiagonal() * all.topRows(width),
            .trend = std::sqrt(scale(trend)) * all.bottomRows(trend_width_)};
  }

  Matrix covariance(const Inputs& a, const Inputs& b) const {
    Matrix result = a.trend.transpose() * b.trend;
    result.array() +=
        scale(amplitude) * matern(distances(a.features, b.features)) + constant_variance;
    return result;
  }

  void factorise(Matrix matrix) {
    float added = scale(noise) + least_noise;
    for (int attempt = 0; attempt < 8; ++attempt, added *= 8) {  // Rounding can call for more.
      matrix.diagonal().array() += added;
      if (factor_.compute(matrix).info() == Eigen::Success) return;
    }
  }

  // Of the log marginal likelihood, along each of `logs_`: half the sum of `pull` times the
  // covariance's own slope.
  Vector likelihood_slope(const Inputs& inputs, const Vector& values) {
    const Grid distance = distances(inputs.features, inputs.features);
    const Grid curved = scale(amplitude) * matern(distance);
    const Matrix linear = inputs.trend.transpose() * inputs.trend;
    factorise(curved + linear.array() + constant_variance);
    Matrix root = Matrix::Identity(values.size(), values.size());
    factor_.matrixLLT().triangularView<Eigen::Lower>().solveInPlace(root);
    const Matrix inverse = root.transpose() * root;
    const Vector solved = inverse * values;
    Matrix pull = solved * solved.transpose();
    pull -= inverse;

    Vector slope = Vector::Zero(logs_.size());
    slope[groups_ + amplitude] = (pull.array() * curved).sum() / 2;
    slope[groups_ + noise] = scale(noise) * pull.trace() / 2;
    slope[groups_ + trend] = (pull.array() * linear.array()).sum() / 2;
    // The Matérn function's slope along the squared distance is -5/6 (1 + d) exp(-d).
    pull.array() *= -5 * scale(amplitude) / 6 * (1 + distance) * (-distance).exp();
    const Matrix pulled = inputs.features * pull;
    const Matrix squares = inputs.features.cwiseAbs2();
    const Vector totals = pull.colwise().sum();
    Vector by_feature = squares * totals;
    by_feature -= pulled.cwiseProduct(inputs.features).rowwise().sum();
    for (Index at = 0; at < by_feature.size(); ++at) slope[group_of_[at]] += by_feature[at];
    return slope;
  }

  Index groups_;
  Index trend_width_;
  std::vector<Index> group_of_;  // For each feature.
  Vector expected_;
  Vector doubt_;
  Vector logs_;  // Of the groups' weights, then of the scales.
  Vector mean_square_slope_;

  Inputs known_;
  Eigen::LLT<Matrix> factor_;
  Matrix coefficients_;
};

GaussianProcess::GaussianProcess(const FeatureLayout& layout)
    : state_(std::make_unique<State>(layout)) {}
GaussianProcess::GaussianProcess(GaussianProcess&&) noexcept = default;
GaussianProcess& GaussianProcess::operator=(GaussianProcess&&) noexcept = default;
GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::adapt(std::span<const float> rows, std::span<const float> values, int steps,
                            Random& random) {
  for (int step = 0; step < steps; ++step) state_->step(rows, values, random);
}

void GaussianProcess::condition(std::span<const float> rows,
                                std::span<const std::vector<float>> targets) {
  state_->condition(rows, targets);
}

GaussianProcess::Predictions GaussianProcess::predict(std::span<const float> rows) const {
  return state_->predict(rows, true);
}

std::vector<float> GaussianProcess::predict_mean(std::span<const float> rows) const {
  return state_->predict(rows, false).means.front();
}

}  // namespace burnish
