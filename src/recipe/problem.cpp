#include "recipe/problem.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/random.hpp"
#include "plan/resolve.hpp"

namespace burnish {
namespace {

// The last one wins.
const Assignment* find_assignment(std::span<const Assignment> assignments,
                                  const std::string& name) {
  const auto found =
      std::ranges::find(assignments.rbegin(), assignments.rend(), name, &Assignment::name);
  return found == assignments.rend() ? nullptr : &*found;
}

void require_known(std::span<const Assignment> assignments, const char* flag, const char* kind,
                   std::span<const std::string> known) {
  for (const Assignment& assignment : assignments) {
    if (std::ranges::find(known, assignment.name) == known.end()) {
      throw InputError({.file = flag}, unknown_name(kind, assignment.name, known));
    }
  }
}

// A listed value where the text spells one; else a word or a number, as the list has.
Value parse_like(std::span<const Value> listed, const Assignment& assignment, const char* flag) {
  const auto spelled = std::ranges::find(listed, assignment.text, &Value::text);
  if (spelled != listed.end()) return *spelled;
  if (listed.front().kind() == Value::Kind::string) return Value(assignment.text);
  const Expression expression(assignment.text, {.file = formatted("{} {}", flag, assignment.name)});
  const Value value = expression.evaluate(Scope());
  const auto equal = std::ranges::find(listed, value);
  if (equal != listed.end()) return *equal;
  if (std::ranges::all_of(listed, &Value::is_integral)) return Value(expression.integer(Scope()));
  return Value(static_cast<double>(expression.number(Scope())));
}

Value choose(const Choice& choice, const Assignment* assignment) {
  if (assignment == nullptr) return choice.alternatives.front();
  Value value = parse_like(choice.alternatives, *assignment, "--dim");
  if (std::ranges::find(choice.alternatives, value) != choice.alternatives.end()) return value;
  std::vector<std::string> known;
  known.reserve(choice.alternatives.size());
  for (const Value& alternative : choice.alternatives) known.push_back(alternative.text());
  throw InputError({.file = "--dim " + choice.name},
                   unknown_name("alternative", assignment->text, known));
}

Expression overridden(const Expression& stated, const Assignment* assignment) {
  if (assignment == nullptr) return stated;
  return {assignment->text, {.file = "--dim " + assignment->name}};
}

// Another value of the scalar's range, both ends included.
Value vary(const Value& usual, const Interval& range, const Scope& scope, Random& random) {
  const Exact low = range.low.number(scope);
  const Exact high = range.high.number(scope);
  if (!std::isfinite(high - low) || low > high) {
    range.low.fail("a range is [low, high], both finite");
  }
  if (!usual.is_integral() || !range.low.evaluate(scope).is_integral() ||
      !range.high.evaluate(scope).is_integral()) {
    return Value(random.between(static_cast<double>(low), static_cast<double>(high)));
  }
  if (low == high) return range.low.evaluate(scope);
  const Exact drawn =
      low + static_cast<Exact>(random.below(static_cast<std::uint64_t>(high - low)));
  return Value(static_cast<std::int64_t>(drawn == usual.exact() ? high : drawn));
}

std::int64_t size_of(const Dimension& dimension, const Assignment* assignment, const Scope& scope) {
  const Expression stated = overridden(dimension.size, assignment);
  const std::int64_t size = stated.integer(scope);
  if (size < 0) stated.fail(formatted("dimension '{}' cannot be negative", dimension.name));
  const auto [least, most, multiple] = allowed_sizes(dimension, scope);
  if (size < least || size > most) {
    stated.fail(
        formatted("dimension '{}' must be {} to {}, not {}", dimension.name, least, most, size));
  }
  if (size % multiple != 0) {
    stated.fail(formatted("dimension '{}' must be a multiple of {}, not {}", dimension.name,
                          multiple, size));
  }
  return size;
}

void resolve_values(const Recipe& recipe, std::span<const Assignment> assignments,
                    Problem& problem) {
  Scope scope(nullptr, device_values(problem.device));
  const auto add = [&](const std::string& name, const Value& value) {
    problem.shape.push_back({.name = name, .value = scope.set(name, value)});
  };
  for (const Choice& choice : recipe.choices) {
    add(choice.name, choose(choice, find_assignment(assignments, choice.name)));
  }
  for (const Dimension& dimension : recipe.dimensions) {
    add(dimension.name,
        Value(size_of(dimension, find_assignment(assignments, dimension.name), scope)));
  }
  Random random(problem.seed);
  for (const auto& [name, stated, range] : recipe.scalars) {
    const Expression expression = overridden(stated, find_assignment(assignments, name));
    const Value usual = expression.evaluate(scope);
    if (!usual.is_number()) expression.fail(formatted("scalar '{}' must be a number", name));
    problem.scalars[0].push_back({.name = name, .value = usual});
    problem.scalars[1].push_back(
        {.name = name, .value = range ? vary(usual, *range, scope, random) : usual});
  }
  std::vector<std::string> known = names_of(problem.shape);
  for (const ScalarSpec& scalar : recipe.scalars) known.push_back(scalar.name);
  require_known(assignments, "--dim", "dimension, choice or scalar", known);
}

void pin_parameters(std::span<const Assignment> assignments, Problem& problem) {
  const Scope scope = problem.scope();
  std::vector<std::string> known;
  for (Kernel& kernel : problem.kernels) {
    for (Parameter& parameter : kernel.parameters) {
      known.push_back(parameter.name);
      if (const Assignment* pin = find_assignment(assignments, parameter.name)) {
        const Value value = parse_like(values_of(parameter, scope), *pin, "--set");
        parameter.values = {Expression(value, {.file = "--set " + pin->name})};
      }
    }
  }
  for (const Kernel& other : problem.recipe->kernels) {
    for (const std::string& name : names_of(other.parameters)) {
      if (find_assignment(assignments, name) == nullptr || std::ranges::count(known, name) > 0) {
        continue;
      }
      throw InputError(
          {.file = "--set"},
          formatted("{} belongs to kernel '{}', which this run leaves out; add --kernel {}", name,
                    other.name, other.name));
    }
  }
  require_known(assignments, "--set", "parameter", known);
}

}  // namespace

Scope Problem::scope_on(const DeviceInfo& other, std::size_t input_set) const {
  Scope scope(nullptr, device_values(other));
  for (const auto& [name, value] : shape) scope.set(name, value);
  for (const auto& [name, value] : scalars.at(input_set)) scope.set(name, value);
  return scope;
}

std::vector<Kernel> selected_kernels(const Recipe& recipe, const Selection& selection) {
  const std::vector<std::string> known = names_of(recipe.kernels);
  for (const std::string& name : selection.kernels) {
    if (std::ranges::find(known, name) == known.end()) {
      throw InputError({.file = "--kernel"}, unknown_name("kernel", name, known));
    }
  }
  std::vector<Kernel> kernels = recipe.kernels;
  std::erase_if(kernels, [&](const Kernel& kernel) {
    return !selection.kernels.empty() &&
           std::ranges::find(selection.kernels, kernel.name) == selection.kernels.end();
  });
  return kernels;
}

Problem make_problem(const Recipe& recipe, const Selection& selection, const DeviceInfo& device) {
  Problem problem{.recipe = &recipe,
                  .device = device,
                  .seed = selection.seed.value_or(recipe.seed),
                  .kernels = selected_kernels(recipe, selection)};
  std::erase_if(problem.kernels,
                [&](const Kernel& kernel) { return kernel.backend != device.id.backend; });
  if (problem.kernels.empty()) {
    throw InputError(
        {.file = recipe.path.string()},
        formatted("{} runs {} kernels, and {}", device.id.text(), language_of(device.id.backend),
                  selection.kernels.empty() ? "the recipe has none" : "--kernel names none"));
  }
  problem.is_narrowed = !selection.parameters.empty() ||
                        std::ssize(problem.kernels) <
                            std::ranges::count(recipe.kernels, device.id.backend, &Kernel::backend);
  resolve_values(recipe, selection.dimensions, problem);
  pin_parameters(selection.parameters, problem);
  const auto work = [&](const std::optional<Expression>& stated) {
    const auto amount = static_cast<double>(stated ? stated->number(problem.scope()) : 0);
    return amount > 0 && std::isfinite(amount) ? std::optional(amount) : std::nullopt;
  };
  problem.flops = work(recipe.flops);
  problem.bytes = work(recipe.bytes);
  return problem;
}

AllowedSizes allowed_sizes(const Dimension& dimension, const Scope& scope) {
  AllowedSizes allowed;
  if (dimension.range) {
    const auto& [low, high] = *dimension.range;
    allowed.least = low.integer(scope);
    if (high.number(scope) < allowed.most) allowed.most = high.integer(scope);
    if (allowed.least < 0 || allowed.least > allowed.most) {
      low.fail("a dimension's range is [low, high], with 0 <= low <= high");
    }
  }
  if (dimension.multiple) {
    allowed.multiple = dimension.multiple->integer(scope);
    if (allowed.multiple < 1) dimension.multiple->fail("a multiple must be at least 1");
  }
  return allowed;
}

std::vector<Value> values_of(const Parameter& parameter, const Scope& scope) {
  std::vector<Value> values;
  for (const Expression& expression : parameter.values) {
    const Value result = expression.evaluate(scope);
    for (const Value& value :
         result.kind() == Value::Kind::list ? result.list() : std::span(&result, 1)) {
      if (value.kind() == Value::Kind::list ||
          (value.is_number() && !std::isfinite(value.exact()))) {
        expression.fail("a parameter's values are finite numbers, booleans or strings");
      }
      if (values.size() == max_list_length) {
        expression.fail(formatted("a parameter may have at most {} values", max_list_length));
      }
      values.push_back(value);
    }
  }
  if (values.empty()) {
    parameter.values.front().fail(formatted("parameter '{}' has no values", parameter.name));
  }
  const std::vector<std::uint32_t> order = sorted_positions(values);
  std::vector<bool> is_repeat(values.size());
  for (std::size_t at = 1; at < order.size(); ++at) {
    is_repeat[order[at]] = !precedes(values[order[at - 1]], values[order[at]]);
  }
  std::erase_if(values, [&](const Value& value) { return is_repeat[&value - values.data()]; });
  return values;
}

}  // namespace burnish
