#include "bundle/site.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/format.hpp"
#include "formats/results.hpp"
#include "measure/workload.hpp"
#include "plan/resolve.hpp"

namespace burnish::bundle {
namespace {

bool is_wanted(const StoredProblem& stored, std::span<const Sweep> dimensions) {
  return std::ranges::all_of(dimensions, [&](const Sweep& sweep) {
    const auto found = std::ranges::find(stored.shape, sweep.name, &NamedValue::name);
    return found != stored.shape.end() &&
           std::ranges::any_of(sweep.values, [&](const std::string& text) {
             return is_spelled(found->value, text);
           });
  });
}

Selection selection_for(const Recipe& recipe, std::span<const NamedValue> shape,
                        const DeviceInfo& device) {
  const Scope of_device(nullptr, device_values(device));
  const Scope scope(&of_device, shape);
  Selection selection;
  for (const auto& [name, value] : shape) {
    const auto dimension = std::ranges::find(recipe.dimensions, name, &Dimension::name);
    const bool follows = dimension != recipe.dimensions.end() && recipe.is_derived(*dimension) &&
                         dimension->size.evaluate(scope) == value;
    if (!follows) selection.dimensions.push_back({.name = name, .text = value.text()});
  }
  return selection;
}

std::vector<Finisher> ranking_at(Store& store, const StoredProblem& stored, const Problem& problem,
                                 std::span<const Kernel> wanted) {
  std::vector<Finisher> ranking;
  if (store.current_trial_ids(stored.id).empty()) return ranking;
  const Results results(store, stored);
  const std::vector<Kernel>& kernels = problem.recipe->kernels;
  std::vector<Finisher> others;
  results.for_each([&](const Trial& trial) {
    const auto kernel = std::ranges::find(kernels, trial.kernel, &Kernel::name);
    if (!trial.is_ok() || std::ranges::count(wanted, trial.kernel, &Kernel::name) == 0 ||
        kernel->backend != problem.device.id.backend ||
        names_of(kernel->parameters) != names_of(trial.parameters)) {
      return;
    }
    const Finisher finisher{.configuration = {.kernel = &*kernel, .parameters = trial.parameters},
                            .launch = trial.time(),
                            .once = trial.prepare_time.value_or(Milliseconds(0))};
    if (!is_valid_in(finisher.configuration, problem.scope())) return;
    (trial.id == results.winner()->id ? ranking : others).push_back(finisher);
  });
  // The final chose the winner, whatever luck another had in the search.
  std::ranges::stable_sort(others, {}, &Finisher::launch);
  ranking.insert(ranking.end(), others.begin(), others.end());
  return ranking;
}

// Of the multiples of the square root of a prime: they never repeat, and never bunch.
double spread_fraction(std::size_t index, std::size_t axis) {
  constexpr std::array primes{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
  return std::fmod(static_cast<double>(index + 1) * std::sqrt(primes.at(axis % primes.size())), 1);
}

std::int64_t size_between(std::span<const Site> tuned, const std::string& name, std::int64_t given,
                          std::size_t index, bool is_round) {
  const std::vector<NamedValue>& shape = tuned.front().problem.shape;
  const std::size_t axis = std::ranges::find(shape, name, &NamedValue::name) - shape.begin();
  double low = HUGE_VAL;
  double high = 1;
  std::int64_t unit = is_round ? 0 : 1;
  std::size_t ones = 0;
  for (const Site& site : tuned) {
    const std::int64_t size = std::max<std::int64_t>(site.problem.shape[axis].value.integer(), 1);
    low = std::min(low, static_cast<double>(size));
    high = std::max(high, static_cast<double>(size));
    unit = std::gcd(unit, size);
    ones += size == 1 ? 1 : 0;
  }
  if (low == high) return given;                            // Zero stays zero.
  if (given <= 1 && 2 * ones > tuned.size()) return given;  // Such as a batch, or a gap.
  const double size = low * std::pow(high / low, spread_fraction(index, axis));
  return unit * static_cast<std::int64_t>(std::round(size / static_cast<double>(unit)));
}

}  // namespace

double Site::volume() const {
  double product = 1;
  for (const auto& [name, size] :
       std::span(problem.shape).subspan(problem.recipe->choices.size())) {
    product *= std::max(size.real(), 1.0);
  }
  return product;
}

std::size_t Site::bytes() const {
  std::size_t total = 0;
  for (const WorkloadBuffer& buffer : make_workload(problem).buffers) total += buffer.bytes();
  return total;
}

std::vector<Site> tuned_sites(Store& store, const Recipe& recipe, const DeviceInfo& device,
                              const SiteFilter& filter, std::vector<std::string>& notes) {
  const std::vector<Kernel> kernels = selected_kernels(recipe, {.kernels = filter.kernels});
  std::map<std::vector<Value>, Site> sites;
  std::map<std::string, std::string> left_out;  // Why, by shape.
  for (const StoredProblem& stored : store.problems()) {
    if (!stored.is_of(recipe, device) || !is_wanted(stored, filter.dimensions)) continue;
    const std::string label = format_assignments(stored.shape);
    try {
      Site site{
          .selection = selection_for(recipe, stored.shape, device),
          .cache = stored.cache == name_of(CacheState::cold) ? CacheState::cold : CacheState::warm,
          .weight = store.weight(stored.id)};
      site.problem = make_problem(recipe, site.selection, device);
      make_workload(site.problem);
      std::vector<Value> sizes;
      sizes.reserve(site.problem.shape.size());
      for (const auto& [name, value] : site.problem.shape) {
        sizes.push_back(sizes.size() < recipe.choices.size() ? Value(value.repr()) : value);
      }
      if (sites.contains(sizes)) continue;
      site.ranking = ranking_at(store, stored, site.problem, kernels);
      site.is_tuned = true;
      if (site.ranking.empty()) {
        throw InputError(
            "no configuration of today's recipe passed there (a value that was pinned outside its "
            "list needs --set)");
      }
      sites.emplace(std::move(sizes), std::move(site));
      left_out.erase(label);
    } catch (const InputError& error) {
      left_out.emplace(label, error.what());
    }
  }
  for (const auto& [label, why] : left_out) {
    notes.push_back(formatted("{} is left out: {}", printable(label, 200), why));
  }
  std::vector<Site> ordered;
  ordered.reserve(sites.size());
  for (auto& [sizes, site] : sites) ordered.push_back(std::move(site));
  return ordered;
}

std::optional<Site> resized(const Site& origin, const std::set<std::string>& held,
                            const Resize& resize) {
  const Recipe& recipe = *origin.problem.recipe;
  Site site{.selection = origin.selection, .cache = origin.cache};
  Scope scope = origin.problem.scope();
  try {
    for (const Dimension& dimension : recipe.dimensions) {
      const std::string& name = dimension.name;
      const auto given = std::ranges::find(site.selection.dimensions, name, &Assignment::name);
      if (given == site.selection.dimensions.end()) {
        scope.set(name, dimension.size.evaluate(scope));
      } else if (!held.contains(name)) {
        const auto [least, most, multiple] = allowed_sizes(dimension, scope);
        const std::int64_t wanted = resize(name, scope.find(name)->integer(), multiple);
        const std::int64_t size =
            std::min((std::max(wanted, least) + multiple - 1) / multiple, most / multiple) *
            multiple;
        given->text = scope.set(name, Value(size)).text();
      }
    }
    site.problem = make_problem(recipe, site.selection, origin.problem.device);
    make_workload(site.problem);
    return site;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<Site> sites_between(std::span<const Site> tuned,
                                std::span<const std::set<std::string>> held, std::size_t count,
                                const std::function<bool(const Site&)>& is_served) {
  constexpr std::size_t attempts_for_each = 16;
  const double largest = std::ranges::max_element(tuned, {}, &Site::volume)->volume();
  std::size_t most_bytes = 0;
  std::set<std::string> seen;
  for (const Site& site : tuned) {
    most_bytes = std::max(most_bytes, site.bytes());
    seen.insert(site.label());
  }
  std::vector<Site> sites;
  for (std::size_t index = 0; sites.size() < count && index < attempts_for_each * count; ++index) {
    bool is_round = false;  // A multiple of what all the tuned sizes are, as a constraint may want.
    const auto resize = [&](const std::string& name, std::int64_t given, std::int64_t) {
      return size_between(tuned, name, given, index, is_round);
    };
    const std::size_t origin = index % tuned.size();
    std::optional<Site> site = resized(tuned[origin], held[origin], resize);
    is_round = !site || !is_served(*site);
    if (is_round) site = resized(tuned[origin], held[origin], resize);
    if (site && is_served(*site) && site->volume() <= largest && site->bytes() <= most_bytes &&
        seen.insert(site->label()).second) {
      sites.push_back(std::move(*site));
    }
  }
  return sites;
}

}  // namespace burnish::bundle
