#include "bundle/conditions.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "expr/lexer.hpp"
#include "plan/resolve.hpp"

namespace burnish::bundle {
namespace {

// That it is still among its parameter's values, if those depend on the sizes.
std::optional<std::string> membership(const Parameter& parameter, const Problem& home) {
  const auto uses_sizes = [&](const Expression& values) {
    return std::ranges::any_of(home.recipe->dimensions,
                               [&](const Dimension& each) { return values.mentions(each.name); });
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
    add(formatted("({}) <= {}", stage.grid[axis].text(), device.max_grid.at(axis)));
  }
  std::vector<std::string> sides;
  sides.reserve(stage.block.size());
  for (const Expression& side : stage.block) sides.push_back(formatted("({})", side.text()));
  if (!sides.empty()) add(formatted("{} <= device.max_threads", joined(sides, " * ")));
  if (stage.shared_memory) {
    add(formatted("({}) <= device.shared_bytes", stage.shared_memory->text()));
  }
}

}  // namespace

std::vector<Expression> requirements_of(const Recipe& recipe) {
  std::vector<Expression> requirements;
  for (const auto& [name, size, range, multiple] : recipe.dimensions) {
    const auto add = [&](std::string_view relation, const Expression& bound,
                         std::string_view end = "") {
      const std::string& text = bound.text();
      const std::string operand =
          std::ranges::all_of(text, is_identifier_character) ? text : formatted("({})", text);
      requirements.emplace_back(formatted("{} {} {}{}", name, relation, operand, end),
                                bound.where());
    };
    if (range) add(">=", range->low);
    if (range && range->high.text() != "inf") add("<=", range->high);
    if (multiple) add("%", *multiple, " == 0");
  }
  return requirements;
}

std::vector<Expression> offered_for(const Nominee& nominee, std::span<const Site> sites) {
  if (!nominee.restriction) return {nominee.domain};
  std::vector<Expression> conditions;
  for (std::size_t at = 0; at < sites.size(); ++at) {
    if (sites[at].is_tuned() && nominee.serves(at)) {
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
  std::set<std::string> fixed = kernel.compiled_for();
  if (nominee.needs_same_cores) fixed.insert("device.cores");
  for (const NamedValue& property : device_values(home.device)) {
    if (fixed.contains(property.name)) texts.push_back(condition_for({&property, 1}));
  }
  for (const ProgramStage& stage : program.stages) {
    add_launch_limits(stage.spec, home.device, texts);
  }

  std::vector<Expression> constraints = kernel.constraints;
  for (const std::string& text : texts) constraints.emplace_back(text, kernel.where);
  return constraints;
}

}  // namespace burnish::bundle
