#include "bundle/conditions.hpp"

#include <algorithm>

#include "bundle/offer.hpp"
#include "core/format.hpp"
#include "expr/lexer.hpp"
#include "plan/resolve.hpp"
#include "probe/branches.hpp"

namespace burnish::bundle {
namespace {

std::string operand_of(const Expression& expression) {
  const std::string& text = expression.text();
  return std::ranges::all_of(text, is_identifier_character) ? text : formatted("({})", text);
}

// That it is still among its parameter's values, if those depend on the shape.
std::optional<std::string> membership(const Parameter& parameter, const Problem& home) {
  const auto uses_sizes = [&](const Expression& values) {
    const auto is_used = [&](const auto& each) { return values.mentions(each.name); };
    return std::ranges::any_of(home.recipe->dimensions, is_used) ||
           std::ranges::any_of(home.recipe->choices,
                               [&](const Choice& each) { return each.is_shared && is_used(each); });
  };
  if (std::ranges::none_of(parameter.values, uses_sizes)) return std::nullopt;
  std::vector<std::string> terms;
  for (const Expression& values : parameter.values) {
    const bool is_list = values.evaluate(home.scope()).kind() == Value::Kind::list;
    terms.push_back(formatted("{} {} ({})", parameter.name, is_list ? "in" : "==", values.text()));
  }
  return joined(terms, " or ");
}

// Preparing would find these too. Known earlier, they let a selection and an explanation agree
// with it.
void add_launch_limits(const StageSpec& stage, const DeviceInfo& device,
                       std::vector<std::string>& texts) {
  const auto add = [&](const std::string& limit) {
    const std::string text =
        stage.when ? formatted("not ({}) or {}", stage.when->text(), limit) : limit;
    const Expression parsed(text, stage.where);
    if (!parsed.mentions("step") && !parsed.mentions("time")) texts.push_back(text);
  };
  for (std::size_t axis = 0; axis < stage.grid.size(); ++axis) {
    add(formatted("{} <= {}", operand_of(stage.grid[axis]), device.max_grid.at(axis)));
  }
  std::vector<std::string> sides;
  sides.reserve(stage.block.size());
  for (const Expression& side : stage.block) sides.push_back(operand_of(side));
  if (!sides.empty()) add(formatted("{} <= device.max_threads", joined(sides, " * ")));
  if (stage.shared_memory) {
    add(formatted("({}) <= device.shared_bytes", stage.shared_memory->text()));
  }
}

// At any step of the clock.
bool ever_holds(const Expression& when, const Scope& shape, const Nominee& nominee,
                const std::optional<Clock>& clock) {
  Scope scope = first_step_scope(shape, nominee.configuration.parameters, clock);
  const std::int64_t steps = clock ? clock->steps.integer(scope) : 1;
  for (std::int64_t step = 1; step < steps && !when.holds(scope); ++step) {
    set_clock(scope, *clock, step);
  }
  return when.holds(scope);
}

std::vector<Scope> scopes_passed(const Nominee& nominee, std::span<const Site> sites) {
  std::vector<Scope> scopes;
  for (const std::vector<NamedValue>& shape : nominee.passed_shapes) {
    Scope& scope = scopes.emplace_back(sites.front().problem.scope());
    for (const auto& [name, value] : shape) scope.set(name, value);
  }
  for (std::size_t at = 0; at < sites.size(); ++at) {
    if (nominee.serves(at)) scopes.push_back(sites[at].problem.scope());
  }
  return scopes;
}

// Among the shapes and devices that the nominee is offered for, and was not checked at.
bool may_differ(const std::string& name, const Nominee& nominee, const Recipe& recipe) {
  return nominee.restriction ? name.starts_with("device.") : is_left_open(name, nominee, recipe);
}

void limit_to_alternatives_seen(Nominee& nominee, const Problem& home,
                                std::span<const Scope> passed) {
  const Recipe& recipe = *home.recipe;
  for (const Choice& choice : recipe.choices) {
    if (!may_differ(choice.name, nominee, recipe)) continue;
    for (const Value& value : choice.alternatives) {
      const auto has_it = [&](const Scope& scope) { return *scope.find(choice.name) == value; };
      const Expression is_other(formatted("{} != {}", choice.name, value.repr()), {});
      if (std::ranges::any_of(passed, has_it) || !may_be(false, is_other, nominee, home)) continue;
      nominee.limits[is_other.text()] =
          "no shape was checked with that alternative; to lift that, tune one";
    }
  }
}

}  // namespace

void limit_to_branches_taken(Nominee& nominee, std::span<const Site> sites) {
  const Problem& home = sites[nominee.home].problem;
  const Recipe& recipe = *home.recipe;
  const auto may_change = [&](const std::string& name) {
    return may_differ(name, nominee, recipe);
  };
  const std::vector<Scope> scopes = scopes_passed(nominee, sites);
  limit_to_alternatives_seen(nominee, home, scopes);
  for (const auto& [when, what] : probe::branches_of(*nominee.configuration.kernel, recipe)) {
    const bool ticks = recipe.clock && (when.mentions("step") || when.mentions("time"));
    const std::optional<Clock> clock = ticks ? recipe.clock : std::nullopt;
    if (std::ranges::none_of(when.names(), may_change) &&
        !(ticks && std::ranges::any_of(clock->steps.names(), may_change))) {
      continue;
    }
    const auto held = std::ranges::count_if(scopes, [&, &when = when](const Scope& scope) {
      return ever_holds(when, scope, nominee, clock);
    });
    const bool is_one_sided = held == 0 || held == std::ssize(scopes);
    if (!is_one_sided || !may_be(held == 0, when, nominee, home)) continue;
    if (ticks) {  // That cannot be said of a shape alone.
      if (held == 0) {
        nominee.restrict(home,
                         formatted("as at every shape that was checked, {} never runs", what));
      }
    } else {
      nominee.limits[held == 0 ? formatted("not ({})", when.text()) : when.text()] =
          formatted("no shape was checked {} {}; to lift that, tune one",
                    held == 0 ? "with" : "without", what);
    }
  }
}

std::vector<Expression> requirements_of(const Recipe& recipe) {
  std::vector<Expression> requirements;
  for (const auto& [name, size, range, multiple] : recipe.dimensions) {
    const auto add = [&](std::string_view relation, const Expression& bound,
                         std::string_view end = "") {
      requirements.emplace_back(formatted("{} {} {}{}", name, relation, operand_of(bound), end),
                                bound.where());
    };
    if (range) add(">=", range->low);
    if (range && range->high.text() != "inf") add("<=", range->high);
    if (multiple) add("%", *multiple, " == 0");
  }
  std::set<std::string> seen;
  for (const auto& [spec, contents] : recipe.buffers) {
    for (const Expression& size : spec.shape) {
      if (spec.access == Access::scratch || spec.when || size.names().empty() ||
          !seen.insert(size.text()).second) {
        continue;
      }
      requirements.emplace_back(formatted("{} >= 1", operand_of(size)), size.where());
    }
  }
  return requirements;
}

std::vector<Expression> offered_for(const Nominee& nominee, std::span<const Site> sites) {
  if (!nominee.restriction) return {nominee.domain};
  std::vector<Expression> conditions;
  for (std::size_t at = 0; at < sites.size(); ++at) {
    if (sites[at].is_tuned && nominee.serves(at)) {
      conditions.emplace_back(condition_for(sites[at].problem.shape), nominee.domain.where());
    }
  }
  return conditions;
}

std::vector<Expression> constraints_on(const Nominee& nominee, const Program& program,
                                       const Problem& home) {
  const Kernel& kernel = *nominee.configuration.kernel;
  std::vector<std::string> texts;
  for (const Parameter& parameter : kernel.parameters) {
    if (const auto text = membership(parameter, home)) texts.push_back(*text);
  }
  for (const auto& [condition, why] : nominee.limits) texts.push_back(condition);
  const std::set<std::string> fixed = kernel.compiled_for();
  for (const NamedValue& property : device_values(home.device)) {
    if (fixed.contains(property.name)) texts.push_back(condition_for({&property, 1}));
  }
  for (const ProgramStage& stage : program.stages) {
    add_launch_limits(stage.spec, home.device, texts);
  }

  std::vector<Expression> constraints = kernel.constraints;
  std::erase_if(constraints, std::mem_fn(&Expression::is_callback));  // They see only parameters.
  for (const std::string& text : texts) constraints.emplace_back(text, kernel.where);
  return constraints;
}

}  // namespace burnish::bundle
