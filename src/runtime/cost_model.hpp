// What a launch should take: cycles from rates, times a correction from nearby measured shapes.
// docs/cost-model.md gives the formula; bundle/fit.hpp finds its numbers.
#pragma once

#include <span>
#include <vector>

namespace burnish::runtime {

struct Work {
  double macs = 0;
  double prepare_bytes = 0;
  double merge_bytes = 0;
  double parallel_work = 0;  // Zero if the recipe does not say.
  double memory_bytes = 0;
};

// For the whole device. A rate of zero leaves its term out.
struct Rates {
  double kernel_macs_cycle = 0;
  double prepare_bytes_cycle = 0;
  double merge_bytes_cycle = 0;
  double memory_bytes_cycle = 0;
  double fixed_cycles = 0;
  double units = 1;  // Cores, or threads, that share the parallel work: one wave of it at a time.
  double wave_share = 1;  // How much of a part-filled last wave's idle time is paid for.
  // A GPU hides latency behind other work, so fewer waves than this take as long as so many.
  double least_waves = 0;
  double sharpness = 1;  // Of the bend there: 1 adds the two, and more tends to their maximum.
};

// What whole waves take, over what perfectly shared work would.
double wave_factor(double parallel_work, const Rates& rates);
double cycles_for(const Work& work, const Rates& rates);

// A shape's coordinates: each size on a log scale, and a 0 or 1 for each choice's alternative.
using Place = std::vector<double>;

// The shapes that were measured.
class Atlas {
 public:
  // `scales` says how much each coordinate counts.
  Atlas(std::span<const Place> places, std::vector<double> scales);

  // To each of them, from 1 down to 0. A place beyond them all counts as one at their edge.
  std::vector<double> nearness(const Place& place) const;

  bool surrounds(const Place& place) const;

 private:
  std::vector<double> scales_;
  std::size_t count_;
  std::vector<double> columns_;  // Each coordinate of every place, in turn.
  Place lowest_;
  Place highest_;
};

// The log of a factor on the time.
struct Correction {
  std::vector<double> trend{};    // For each coordinate, and then a constant.
  std::vector<double> weights{};  // For each measured shape.

  double factor_at(const Place& place, std::span<const double> nearness) const;
};

}  // namespace burnish::runtime
