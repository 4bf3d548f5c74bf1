#include "bundle/nominee.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "probe/shapes.hpp"

namespace burnish::bundle {
namespace {

// The smallest that is large enough to give ragged shapes of a few tiles in every dimension.
std::size_t home_of(const Nominee& nominee, std::span<const Site> tuned, std::size_t origin) {
  constexpr double ample_volume = 1 << 20;
  const auto rank = [&](const Site& site) {
    const std::span sizes =
        std::span(site.problem.shape).subspan(site.problem.recipe->choices.size());
    double least = 128;
    for (const auto& [name, size] : sizes) {
      if (!nominee.held.contains(name)) least = std::min(least, size.real());
    }
    return std::tuple(-least, site.volume() < ample_volume, std::abs(site.volume() - ample_volume));
  };
  std::size_t home = origin;
  for (std::size_t at = 0; at < tuned.size(); ++at) {
    if (nominee.suits(tuned[at].problem) && rank(tuned[at]) < rank(tuned[home])) home = at;
  }
  return home;
}

}  // namespace

bool Nominee::suits(const Problem& problem) const {
  const Scope scope = problem.scope();
  return domain.holds(scope) && is_valid_in(configuration, scope);
}

void Nominee::restrict(const Problem& where, std::string_view why) {
  if (!restriction) restriction = formatted("at {}, {}", format_assignments(where.shape), why);
}

void Nominee::fail_at(std::size_t site, const Problem& problem, std::string_view why) {
  restrict(problem, why);
  failed_at.emplace(site, why);
}

Nominee make_nominee(const Configuration& configuration, std::span<const Site> tuned,
                     std::size_t origin) {
  const Site& site = tuned[origin];
  const Recipe& recipe = *site.problem.recipe;
  const Scope scope = site.problem.scope();
  Nominee nominee{.configuration = configuration};
  std::vector<std::string> terms;
  const probe::EdgeShapes edges(site.selection, site.problem, configuration);
  for (const Choice* choice : edges.varied_choices()) nominee.shared.insert(choice->name);
  for (const NamedValue& choice : std::span(site.problem.shape).first(recipe.choices.size())) {
    if (!nominee.shared.contains(choice.name)) terms.push_back(condition_for({&choice, 1}));
  }
  for (const auto& [name, why] : edges.held()) {
    const bool follows =
        why == probe::follows_from_others &&
        std::ranges::count(site.selection.dimensions, name, &Assignment::name) == 0;
    const Expression& usual = std::ranges::find(recipe.dimensions, name, &Dimension::name)->size;
    terms.push_back(follows ? formatted("{} == ({})", name, usual.text())
                            : formatted("{} == {}", name, scope.find(name)->repr()));
    nominee.held.insert(name);
    if (follows || configuration.kernel->compiled_for().contains(name)) continue;
    nominee.why_held.push_back(formatted(
        "kernel '{}' is offered only for the tuned sizes of {}, since no other can be checked: {}",
        configuration.kernel->name, name, why));
  }
  nominee.domain = {terms.empty() ? "True" : joined(terms, " and "), configuration.kernel->where};
  nominee.home = home_of(nominee, tuned, origin);
  return nominee;
}

std::string condition_for(std::span<const NamedValue> values) {
  std::vector<std::string> terms;
  for (const auto& [name, value] : values) {
    terms.push_back(formatted("{} == {}", name, value.repr()));
  }
  return terms.empty() ? "True" : joined(terms, " and ");
}

}  // namespace burnish::bundle
