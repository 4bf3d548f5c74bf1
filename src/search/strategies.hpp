// The strategies there are, by name.
#pragma once

#include <memory>

#include "search/history.hpp"
#include "search/model/settings.hpp"
#include "search/strategy.hpp"

namespace burnish {

constexpr const char* default_strategy = "model";

struct SearchOptions {
  std::string strategy = default_strategy;
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> trials{};  // The budget, if known: groups share it out.
  History history{};
  bool weighs_cost = true;  // Whether time matters, or only the number of trials.
  ModelSettings model{};
};

std::vector<std::string> strategy_names();

// If a kernel has groups of parameters, the strategy takes them one after another.
std::unique_ptr<Strategy> make_strategy(const Space& space, const SearchOptions& options);
bool has_groups(std::span<const Kernel> kernels);

}  // namespace burnish
