#include "runtime/late_scalars.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "plan/arguments.hpp"

namespace burnish::runtime {

LateScalars::LateScalars(const BundledRecipe& recipe, const Program& program, Scope shape,
                         std::span<const ArgumentOrigin> origins, const Executor& executor)
    : recipe_(&recipe),
      program_(&program),
      scope_(std::move(shape)),
      applied_(recipe.scalars.size()) {
  for (const auto& [name, value] : program.parameters) scope_.set(name, value);
  for (const NamedDefault& scalar : recipe.scalars) {
    Value& value = scope_.set(scalar.name, *scope_.find(scalar.name));
    variables_.push_back({.value = &value, .is_integer = value.is_integral()});
  }
  const auto uses_scalars = [&](const Expression& expression) {
    return std::ranges::any_of(
        recipe.scalars, [&](const NamedDefault& each) { return expression.mentions(each.name); });
  };
  if (program.clock) {
    step_ = &scope_.set("step", Value());
    time_ = &scope_.set("time", Value());
    dt_bindings_ = program.clock->dt.bind(scope_);
  }
  const bool is_time_late = program.clock && uses_scalars(program.clock->dt);
  for (const ArgumentOrigin& origin : origins) {
    const Expression& expression = origin.spec->expression;
    if (!uses_scalars(expression) && !(is_time_late && expression.mentions("time"))) continue;
    arguments_.push_back({.origin = origin,
                          .bindings = expression.bind(scope_),
                          .call = &executor.call_at(origin.step)});
  }
}

void LateScalars::apply(std::span<const double> scalars) {
  if (scalars.size() != variables_.size()) {
    std::vector<std::string> names(variables_.size());
    std::ranges::transform(recipe_->scalars, names.begin(), &NamedDefault::name);
    throw InputError(formatted("a launch takes {} ({}), not {}", counted(names.size(), "scalar"),
                               joined(names), scalars.size()));
  }
  are_applied_ = false;
  for (std::size_t at = 0; at < scalars.size(); ++at) {
    const double scalar = applied_[at] = scalars[at];
    const auto& [value, is_integer] = variables_[at];
    const bool is_whole = is_integer && std::abs(scalar) < 0x1p63 && std::trunc(scalar) == scalar;
    *value = is_whole ? Value(static_cast<std::int64_t>(scalar)) : Value(scalar);
  }
  const Exact dt = program_->clock ? program_->clock->dt.number(dt_bindings_) : 0;
  for (const auto& [origin, bindings, call] : arguments_) {
    if (program_->clock) {
      *step_ = Value(origin.tick);
      *time_ = time_at(origin.tick, dt);
    }
    call->set(origin.position, convert_argument(*origin.spec, *origin.parameter, bindings));
  }
  are_applied_ = true;
}

}  // namespace burnish::runtime
