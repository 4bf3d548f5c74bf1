#include "search/history.hpp"

#include <algorithm>
#include <cmath>

#include "search/model/scores.hpp"

namespace burnish {
namespace {

std::optional<std::uint32_t> nearest_position(const KernelSpace& part, std::size_t axis,
                                              const Value& value) {
  std::optional<std::uint32_t> nearest = part.position_of(axis, value);
  if (nearest || !value.is_number()) return nearest;
  const std::vector<Value>& values = part.axes()[axis].values;
  Exact least = HUGE_VALL;
  for (std::uint32_t at = 0; at < values.size(); ++at) {
    if (!values[at].is_number()) continue;
    const Exact distance = std::abs(values[at].exact() - value.exact());
    if (distance < least) nearest = at;
    least = std::min(least, distance);
  }
  return nearest;
}

// Nothing, if the trial is of other parameters altogether, or of a word that has gone.
std::optional<Positions> place(const KernelSpace& part, const PastTrial& trial) {
  Positions positions(part.axes().size());
  bool says_something = false;
  for (std::size_t axis = 0; axis < positions.size(); ++axis) {
    const auto& [name, values] = part.axes()[axis];
    const auto parameter = std::ranges::find(trial.parameters, name, &NamedValue::name);
    if (parameter == trial.parameters.end() || values.size() == 1) continue;
    const auto position = nearest_position(part, axis, parameter->value);
    if (!position) return std::nullopt;
    positions[axis] = *position;
    says_something = true;
  }
  return says_something ? std::optional(positions) : std::nullopt;
}

}  // namespace

std::vector<Precedent> precedents_for(const Space& space, std::size_t kernel,
                                      const History& history) {
  std::vector<Precedent> precedents;
  for (const PastRun& run : history) {
    std::vector<Precedent> placed;
    double fastest = 0;
    for (const PastTrial& trial : run) {
      // A recording of one kernel may not name it.
      const std::string& name = space.kernels()[kernel].name;
      if (trial.kernel != name && !trial.kernel.empty() && !name.empty()) continue;
      if (auto positions = place(space.parts()[kernel], trial)) {
        placed.push_back({.positions = std::move(*positions), .speed = speed_of(trial.time)});
        fastest = std::max(fastest, placed.back().speed);
      }
    }
    if (fastest == 0) continue;  // All that it shows is that the kernel was broken.
    for (Precedent& precedent : placed) precedent.speed /= fastest;
    precedents.insert(precedents.end(), placed.begin(), placed.end());
  }
  std::ranges::stable_sort(precedents, std::greater(), &Precedent::speed);
  return precedents;
}

}  // namespace burnish
