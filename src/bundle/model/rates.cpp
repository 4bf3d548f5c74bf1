#include "bundle/model/rates.hpp"

#include <Eigen/Cholesky>
#include <bit>
#include <cmath>
#include <optional>

namespace burnish::bundle {
namespace {

using runtime::Rates;

// The cycles are linear in these, once the waves are known.
enum Term : std::uint8_t { macs_term, prepare_term, merge_term, memory_term, fixed_term, term_count };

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
std::optional<Eigen::VectorXd> costs_of(const Eigen::MatrixXd& amounts, const Eigen::VectorXd& cycles, unsigned mask) {
  constexpr int steps = 3;
  Eigen::VectorXd costs;
  Eigen::VectorXd guess = cycles;
  for (int step = 0; step < steps; ++step) {
    Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(term_count, term_count);
    Eigen::VectorXd moments = Eigen::VectorXd::Zero(term_count);
    for (Eigen::Index row = 0; row < amounts.rows(); ++row) {
      const double wanted = 1 + std::log(cycles[row] / guess[row]);
      for (int a = 0; a < term_count; ++a) {
        if ((mask >> a & 1) == 0) continue;
        const double share = amounts(row, a) / guess[row];
        moments[a] += share * wanted;
        for (int b = 0; b <= a; ++b) gram(a, b) += (mask >> b & 1) * share * amounts(row, b) / guess[row];
      }
    }
    // Terms that always grow together would make it singular.
    for (int a = 0; a < term_count; ++a) gram(a, a) = gram(a, a) > 0 ? gram(a, a) * (1 + 1e-9) : 1;
    costs = gram.llt().solve(moments);
    if ((costs.array() > 0).count() != std::popcount(mask) || !costs.allFinite()) return std::nullopt;
    guess = amounts.lazyProduct(costs).cwiseMax(1);
  }
  return costs;
}

std::vector<Rates> wave_shapes(double units, bool has_parallel_work) {
  std::vector<Rates> shapes{{.units = units, .slots = units}};
  if (!has_parallel_work) return shapes;
  for (const double depth : {2, 3, 4, 6, 8, 12, 16, 24, 32}) {
    for (const double share : {0.1, 0.25, 0.5, 0.75, 1.0}) {
      shapes.push_back({.units = units, .slots = units * depth, .latency_share = share});
    }
  }
  return shapes;
}

}  // namespace

runtime::Rates fit_rates(std::span<const WorkDone> samples, double units) {
  const auto count = static_cast<double>(samples.size());
  Eigen::VectorXd cycles(samples.size());
  for (Eigen::Index row = 0; row < cycles.size(); ++row) cycles[row] = samples[row].cycles;

  Rates best{.units = units, .slots = units};
  double least_badness = HUGE_VAL;
  const auto is_parallel = [](const WorkDone& sample) { return sample.work.parallel_work > 0; };
  for (Rates rates : wave_shapes(units, std::ranges::any_of(samples, is_parallel))) {
    const Eigen::MatrixXd amounts = amounts_of(samples, rates);
    const int wave_numbers = rates.latency_share > 0 ? 2 : 0;
    for (unsigned mask = 1; mask < 1U << term_count; ++mask) {
      const int numbers = std::popcount(mask) + wave_numbers;
      if (numbers > 1 && numbers >= count) continue;
      const std::optional<Eigen::VectorXd> costs = costs_of(amounts, cycles, mask);
      if (!costs) continue;
      const auto rate = [&](Term term) { return (*costs)[term] > 0 ? 1 / (*costs)[term] : 0; };
      rates.kernel_macs_cycle = rate(macs_term);
      rates.prepare_bytes_cycle = rate(prepare_term);
      rates.merge_bytes_cycle = rate(merge_term);
      rates.memory_bytes_cycle = rate(memory_term);
      rates.fixed_cycles = (*costs)[fixed_term];

      // Akaike's criterion, above a floor of 1% noise. The recipe's own terms cost nothing, and
      // the one for its arithmetic is dropped only if there is no other way.
      double squares = 0;
      for (const auto& [work, measured] : samples) squares += std::pow(std::log(measured / cycles_for(work, rates)), 2);
      const double badness = count * std::log(squares / count + 1e-4) +
                             2 * (std::popcount(mask >> memory_term) + wave_numbers) +
                             (rates.kernel_macs_cycle > 0 ? 0 : 1e6);
      if (badness < least_badness) {
        least_badness = badness;
        best = rates;
      }
    }
  }
  return best;
}

}  // namespace burnish::bundle
