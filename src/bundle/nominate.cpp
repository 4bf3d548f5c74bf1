#include "bundle/nominate.hpp"

#include <algorithm>

namespace burnish::bundle {

Nominee* Nominator::find(const Configuration& configuration, std::size_t site) {
  const auto found = std::ranges::find_if(nominees_, [&](const Nominee& nominee) {
    return nominee.configuration.kernel == configuration.kernel &&
           nominee.configuration.parameters == configuration.parameters &&
           nominee.suits(tuned_[site].problem);
  });
  return found == nominees_.end() ? nullptr : &*found;
}

// Whether it has a value that none of its kernel's restricted nominees has. A bug tends to go with
// a value, so this passes over the many that share it, and bounds the search.
bool Nominator::is_novel(const Configuration& configuration, std::size_t site) const {
  std::vector<NamedValue> untried = configuration.parameters;
  bool has_any_failed = false;
  for (const Nominee& other : nominees_) {
    if (!other.restriction || other.configuration.kernel != configuration.kernel ||
        !other.domain.holds(tuned_[site].problem.scope())) {
      continue;
    }
    has_any_failed = true;
    std::erase_if(untried, [&](const NamedValue& value) {
      return std::ranges::count(other.configuration.parameters, value) > 0;
    });
  }
  return !has_any_failed || !untried.empty();
}

Nominee* Nominator::first_of(std::span<const Finisher> ranking, std::size_t site,
                             const Site* neighbour) {
  const Scope scope = (neighbour == nullptr ? tuned_[site] : *neighbour).problem.scope();
  for (const Finisher& finisher : ranking) {
    const Configuration& configuration = finisher.configuration;
    if (!is_valid_in(configuration, scope)) continue;
    Nominee* nominee = find(configuration, site);
    if (nominee == nullptr) {
      const bool is_first_choice = &finisher == ranking.data();
      if (!is_first_choice && !is_novel(configuration, site)) continue;
      Nominee made = make_nominee(configuration, tuned_, site);
      if (neighbour != nullptr && !made.suits(neighbour->problem)) continue;
      nominee = &nominees_.emplace_back(std::move(made));
      vetter_->screen(*nominee);
    }
    if (nominee->failed_at.contains(site)) continue;
    if (neighbour == nullptr || (!nominee->restriction && nominee->suits(neighbour->problem))) {
      return nominee;
    }
  }
  return nullptr;
}

// As a last resort, a kernel's default there, which the search may never have tried.
void Nominator::nominate_for_neighbour(std::size_t site, const Site& neighbour) {
  const std::vector<Finisher>& ranking = tuned_[site].ranking;
  if (first_of(ranking, site, &neighbour) != nullptr) return;
  std::set<const Kernel*> tried;
  for (const Finisher& finisher : ranking) {
    const Kernel* kernel = finisher.configuration.kernel;
    if (!tried.insert(kernel).second) continue;
    const KernelSpace space(*kernel, neighbour.problem.scope());
    if (space.size() == 0) continue;
    const Finisher usual{
        .configuration = {.kernel = kernel,
                          .parameters = values_at(space.axes(), space.defaults())}};
    if (is_valid_in(usual.configuration, tuned_[site].problem.scope()) &&
        first_of({&usual, 1}, site, &neighbour) != nullptr) {
      return;
    }
  }
}

void Nominator::nominate() {
  for (std::size_t at = 0; at < tuned_.size(); ++at) {
    const Site& site = tuned_[at];
    Neighbours& neighbours = neighbours_[at];
    const Nominee* winner = first_of(site.ranking, at, nullptr);
    if (winner == nullptr) continue;

    std::vector<Finisher> others = site.ranking;
    std::ranges::stable_sort(others, {},
                             [](const Finisher& each) { return each.launch + each.once; });
    if (site.ranking.front().once > Seconds(0)) first_of(others, at, nullptr);

    for (const Kernel& kernel : site.problem.recipe->kernels) {
      if (kernel.stated_rates.empty()) continue;
      others = site.ranking;
      std::erase_if(others,
                    [&](const Finisher& each) { return each.configuration.kernel != &kernel; });
      if (Nominee* best = first_of(others, at, nullptr)) best->is_for_another_device = true;
    }

    neighbours.next = resized(
        site, winner->held,
        [](const std::string&, std::int64_t size, std::int64_t step) { return size + step; });
    neighbours.least = resized(site, winner->held,
                               [](const std::string&, std::int64_t, std::int64_t) { return 1; });
    for (const std::optional<Site>* neighbour : {&neighbours.next, &neighbours.least}) {
      if (*neighbour) nominate_for_neighbour(at, **neighbour);
    }
  }
}

}  // namespace burnish::bundle
