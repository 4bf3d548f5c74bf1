#include "tune/warm_start.hpp"

#include <algorithm>
#include <cmath>

namespace burnish {
namespace {

constexpr std::size_t most_runs = 3;
constexpr std::size_t fewest_trials = 4;  // The best of fewer says nothing.

// Each doubling of a dimension counts one.
double distance_between(const ProblemRecord& here, const StoredProblem& there) {
  constexpr double another_device = 3;
  constexpr double another_choice = 2;
  double distance = here.device.name == there.device ? 0 : another_device;
  for (const auto& [name, value] : here.shape) {
    const auto other = std::ranges::find(there.shape, name, &NamedValue::name);
    if (other == there.shape.end() || other->value == value) continue;
    const bool are_sizes = value.is_number() && other->value.is_number() && value.real() > 0 &&
                           other->value.real() > 0;
    distance +=
        are_sizes ? std::abs(std::log2(value.real() / other->value.real())) : another_choice;
  }
  return distance;
}

}  // namespace

History find_history(Store& store, const ProblemRecord& problem, std::int64_t problem_id) {
  std::vector<StoredProblem> others = store.problems();
  std::erase_if(others, [&](const StoredProblem& other) {
    return other.recipe != problem.recipe || other.backend != name_of(problem.device.id.backend);
  });
  std::ranges::stable_sort(
      others, {}, [&](const StoredProblem& other) { return distance_between(problem, other); });
  History history;
  for (const StoredProblem& other : others) {
    const std::vector<std::int64_t> ids = store.telling_trial_ids(other.id, other.id == problem_id);
    if (ids.size() < fewest_trials) continue;
    PastRun& run = history.emplace_back();
    for (const std::int64_t id : ids) {
      const Trial trial = store.load(id);
      run.push_back(
          {.kernel = trial.kernel, .parameters = trial.parameters, .time = trial.search_time()});
    }
    if (history.size() == most_runs) break;
  }
  return history;
}

}  // namespace burnish
