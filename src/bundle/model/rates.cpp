#include "bundle/model/rates.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

namespace burnish::bundle {
namespace {

using runtime::Rates;

// The cycles are linear in these, once the waves are known.
enum Term : std::uint8_t {
  macs_term,
  prepare_term,
  merge_term,
  memory_term,
  fixed_term,
  term_count
};

// Errors in the logarithm beyond this count for less and less, so that a few shapes that the
// formula cannot explain do not spoil it for the rest.
constexpr double usual_error = 0.1;

Eigen::MatrixXd amounts_of(std::span<const WorkDone> samples, const Rates& waves) {
  Eigen::MatrixXd amounts(samples.size(), term_count);
  for (Eigen::Index row = 0; row < amounts.rows(); ++row) {
    const runtime::Work& work = samples[row].work;
    const double factor = runtime::wave_factor(work.parallel_work, waves);
    amounts(row, macs_term) = factor * work.macs;
    amounts(row, prepare_term) = factor * work.prepare_bytes;
    amounts(row, merge_term) = factor * work.merge_bytes;
    amounts(row, memory_term) = work.memory_bytes;
    amounts(row, fixed_term) = 1;
  }
  return amounts;
}

// Cycles for each unit of the terms in `mask`, by Gauss and Newton's method. Nothing, unless all
// come out positive.
std::optional<Eigen::VectorXd> costs_of(const Eigen::MatrixXd& amounts,
                                        const Eigen::VectorXd& cycles, unsigned mask) {
  constexpr int steps = 5;
  Eigen::VectorXd costs;
  Eigen::VectorXd guess = cycles;
  for (int step = 0; step < steps; ++step) {
    Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(term_count, term_count);
    Eigen::VectorXd moments = Eigen::VectorXd::Zero(term_count);
    for (Eigen::Index row = 0; row < amounts.rows(); ++row) {
      const double error = std::log(cycles[row] / guess[row]);
      const double weight = 1 / (1 + error * error / (usual_error * usual_error));
      for (int a = 0; a < term_count; ++a) {
        if ((mask >> a & 1) == 0) continue;
        const double share = weight * amounts(row, a) / guess[row];
        moments[a] += share * (1 + error);
        for (int b = 0; b <= a; ++b) {
          gram(a, b) += (mask >> b & 1) * share * amounts(row, b) / guess[row];
        }
      }
    }
    // Terms that always grow together would make it singular.
    for (int a = 0; a < term_count; ++a) gram(a, a) = gram(a, a) > 0 ? gram(a, a) * (1 + 1e-9) : 1;
    costs = gram.llt().solve(moments);
    if ((costs.array() > 0).count() != std::popcount(mask) || !costs.allFinite()) {
      return std::nullopt;
    }
    guess = amounts.lazyProduct(costs).cwiseMax(1);
  }
  return costs;
}

struct Fit {
  Rates rates{};
  double badness = HUGE_VAL;
};

// Akaike's criterion, above a floor of 1% noise. The recipe's own terms cost nothing, and the one
// for its arithmetic is dropped only if there is no other way.
double badness_of(std::span<const WorkDone> samples, const Rates& rates, int our_numbers) {
  const auto count = static_cast<double>(samples.size());
  double loss = 0;
  for (const auto& [work, cycles] : samples) {
    loss += std::log1p(std::pow(std::log(cycles / cycles_for(work, rates)) / usual_error, 2));
  }
  return count * std::log(loss / count + 0.01) + 2 * our_numbers +
         (rates.kernel_macs_cycle > 0 ? 0 : 1e6);
}

// The best for the waves that `rates` has, of every choice of terms.
Fit fit_terms(std::span<const WorkDone> samples, Rates rates) {
  Eigen::VectorXd cycles(samples.size());
  for (Eigen::Index row = 0; row < cycles.size(); ++row) cycles[row] = samples[row].cycles;
  const Eigen::MatrixXd amounts = amounts_of(samples, rates);
  const int wave_numbers =
      (rates.least_waves > 0 ? 2 : 0) + (rates.units > 1 && rates.wave_share < 1 ? 1 : 0);
  Fit best{.rates = {.units = rates.units}};
  for (unsigned mask = 1; mask < 1U << term_count; ++mask) {
    const int numbers = std::popcount(mask) + wave_numbers;
    if (numbers > 1 && numbers >= cycles.size()) continue;
    const std::optional<Eigen::VectorXd> costs = costs_of(amounts, cycles, mask);
    if (!costs) continue;
    const auto rate = [&](Term term) { return (*costs)[term] > 0 ? 1 / (*costs)[term] : 0; };
    rates.kernel_macs_cycle = rate(macs_term);
    rates.prepare_bytes_cycle = rate(prepare_term);
    rates.merge_bytes_cycle = rate(merge_term);
    rates.memory_bytes_cycle = rate(memory_term);
    rates.fixed_cycles = (*costs)[fixed_term];
    const double badness =
        badness_of(samples, rates, std::popcount(mask >> memory_term) + wave_numbers);
    if (badness < best.badness) best = {.rates = rates, .badness = badness};
  }
  return best;
}

}  // namespace

runtime::Rates fit_rates(std::span<const WorkDone> samples, double units, Latency latency) {
  // One unit is never idle, whatever part of a task is left.
  Fit best =
      fit_terms(samples, {.units = units, .wave_share = units > 1 ? 1.0 : 0.0, .sharpness = 4});
  const auto is_parallel = [](const WorkDone& sample) { return sample.work.parallel_work > 0; };
  if (units == 1 || std::ranges::none_of(samples, is_parallel)) return best.rates;

  const auto try_each = [&](double Rates::* member, std::initializer_list<double> values,
                            double factor = 1) {
    Rates rates = best.rates;
    for (const double value : values) {
      rates.*member = value * factor;
      if (const Fit fit = fit_terms(samples, rates); fit.badness < best.badness) best = fit;
    }
  };
  if (latency == Latency::hidden_by_waves) {
    try_each(&Rates::least_waves, {0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32});
    for (int round = 0; round < 2 && best.rates.least_waves > 0; ++round) {
      try_each(&Rates::sharpness, {1, 1.5, 2, 3, 6, 12});
      try_each(&Rates::least_waves, {0.7, 0.8, 0.9, 1.1, 1.2, 1.4}, best.rates.least_waves);
    }
  }
  try_each(&Rates::wave_share, {0, 0.5});
  return best.rates;
}

}  // namespace burnish::bundle
