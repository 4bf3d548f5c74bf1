#include "probe/evidence.hpp"

#include <algorithm>

namespace burnish::probe {

const std::vector<std::string>& ruling_names() {
  static const std::vector<std::string> names{"pass", "unverified", "unavailable", "fail"};
  return names;
}

const std::string& name_of(Ruling ruling) {
  return ruling_names()[static_cast<std::size_t>(ruling)];
}

const std::string& name_of(Mutant::Fate fate) {
  static const std::array<std::string, 4> names{"caught", "survived", "same_code", "invalid"};
  return names.at(static_cast<std::size_t>(fate));
}

Pass Pass::skipped(std::string name, std::string why) {
  return {.name = std::move(name),
          .ruling = Ruling::unverified,
          .completed = false,
          .code = "skipped",
          .message = std::move(why)};
}

std::size_t MutantReport::count(Mutant::Fate fate) const {
  return static_cast<std::size_t>(std::ranges::count(mutants, fate, &Mutant::fate));
}

std::optional<double> MutantReport::share_caught() const {
  const auto caught = static_cast<double>(count(Mutant::Fate::caught));
  const double run = caught + static_cast<double>(count(Mutant::Fate::survived));
  return run > 0 ? std::optional(caught / run) : std::nullopt;
}

Ruling Evidence::ruling() const {
  Ruling worst = Ruling::pass;
  for (const Pass& pass : passes) worst = std::max(worst, pass.ruling);
  for (const Control& control : controls) worst = std::max(worst, control.ruling);
  return worst;
}

}  // namespace burnish::probe
