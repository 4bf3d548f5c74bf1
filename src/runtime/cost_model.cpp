#include "runtime/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace burnish::runtime {

double wave_factor(double parallel_work, const Rates& rates) {
  if (parallel_work <= 0) return 1;
  const double shared = parallel_work / rates.units;
  double waves = std::lerp(std::max(shared, 1.0), std::ceil(shared), rates.wave_share);
  if (rates.least_waves > 0) {
    const auto [less, more] = std::minmax({waves, rates.least_waves});
    waves = more * std::pow(1 + std::pow(less / more, rates.sharpness), 1 / rates.sharpness);
  }
  return waves / shared;
}

double cycles_for(const Work& work, const Rates& rates) {
  const auto term = [](double amount, double rate) { return rate > 0 ? amount / rate : 0; };
  const double shared = term(work.macs, rates.kernel_macs_cycle) +
                        term(work.prepare_bytes, rates.prepare_bytes_cycle) +
                        term(work.merge_bytes, rates.merge_bytes_cycle);
  return std::max(1.0, rates.fixed_cycles + shared * wave_factor(work.parallel_work, rates) +
                           term(work.memory_bytes, rates.memory_bytes_cycle));
}

Atlas::Atlas(std::span<const Place> places, std::vector<double> scales)
    : scales_(std::move(scales)),
      count_(places.size()),
      lowest_(scales_.size(), HUGE_VAL),
      highest_(scales_.size(), -HUGE_VAL) {
  for (std::size_t axis = 0; axis < scales_.size(); ++axis) {
    for (const Place& place : places) {
      columns_.push_back(place[axis]);
      lowest_[axis] = std::min(lowest_[axis], place[axis]);
      highest_[axis] = std::max(highest_[axis], place[axis]);
    }
  }
}

std::vector<double> Atlas::nearness(const Place& place) const {
  std::vector<double> result(count_, 1);
  for (std::size_t axis = 0; axis < scales_.size(); ++axis) {
    if (lowest_[axis] >= highest_[axis]) continue;
    const double here = std::clamp(place[axis], lowest_[axis], highest_[axis]);
    const double scale = scales_[axis];
    const double* column = &columns_[axis * count_];
    for (std::size_t at = 0; at < count_; ++at) {
      const double distance = (column[at] - here) * scale;
      result[at] += distance * distance;
    }
  }
  for (double& each : result) each = 1 / each;
  return result;
}

bool Atlas::surrounds(const Place& place) const {
  for (std::size_t axis = 0; axis < scales_.size(); ++axis) {
    if (place[axis] < lowest_[axis] || place[axis] > highest_[axis]) return false;
  }
  return true;
}

double Correction::factor_at(const Place& place, std::span<const double> nearness) const {
  const double level =
      std::transform_reduce(place.begin(), place.end(), trend.begin(), trend.back());
  return std::exp(std::transform_reduce(weights.begin(), weights.end(), nearness.begin(), level));
}

}  // namespace burnish::runtime
