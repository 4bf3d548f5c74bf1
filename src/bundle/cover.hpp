// Chooses a few candidates so that every need has one that is nearly its best.
#pragma once

#include <span>
#include <vector>

namespace burnish::bundle {

struct Need {
  double weight = 1;
  std::vector<double> times{};  // Each candidate's; zero if it cannot serve.
};

// Of the chosen best's time over the best of all, less one.
struct Loss {
  double mean = 0;  // Geometric, by weight.
  double worst = 0;
};

constexpr Loss tolerable_loss{.mean = 0.015, .worst = 0.08};

// In ascending order, with all of `kept`. It passes `most` only to leave no need unserved.
std::vector<std::size_t> cover(std::span<const Need> needs, std::vector<std::size_t> kept,
                               std::size_t most);

// Needs that no candidate can serve do not count.
Loss loss_of(std::span<const Need> needs, std::span<const std::size_t> chosen);

}  // namespace burnish::bundle
