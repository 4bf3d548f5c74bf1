#include "search/strategies.hpp"

#include <algorithm>
#include <array>

#include "search/makers.hpp"

namespace burnish {
namespace {

struct Named {
  std::string_view name;
  Maker make;
};

constexpr auto entries = std::to_array<Named>({
    {.name = "model", .make = make_model_search},
    {.name = "random", .make = make_random_search},
    {.name = "exhaustive", .make = make_exhaustive_search},
    {.name = "annealing", .make = make_annealing},
    {.name = "genetic", .make = make_genetic_search},
    {.name = "local", .make = make_local_search},
});

}  // namespace

std::vector<std::string> strategy_names() {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto& entry : entries) names.emplace_back(entry.name);
  return names;
}

bool has_groups(std::span<const Kernel> kernels) {
  return std::ranges::any_of(kernels, [](const Kernel& each) { return !each.groups.empty(); });
}

std::unique_ptr<Strategy> make_strategy(const Space& space, const SearchOptions& options) {
  for (const auto& [name, make] : entries) {
    if (name != options.strategy) continue;
    return has_groups(space.kernels()) ? make_grouped(make, space, options) : make(space, options);
  }
  throw InputError({.file = "--strategy"},
                   unknown_name("strategy", options.strategy, strategy_names()));
}

}  // namespace burnish
