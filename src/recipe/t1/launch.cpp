// KernelSpecification, but for its arguments: how the kernel is compiled and launched.
#include <algorithm>
#include <array>

#include "core/format.hpp"
#include "recipe/problem.hpp"
#include "recipe/t1/t1.hpp"

namespace burnish::t1 {
namespace {

constexpr std::array<const char*, 3> axis_letters{"X", "Y", "Z"};

Expression one() { return {Value(std::int64_t{1}), {}}; }

Expression size_along(const JsonField& sizes, std::size_t axis) {
  const auto size = axis == 0 ? sizes.at("X") : sizes.find(axis_letters.at(axis));
  return size ? expression_in(*size) : one();
}

Expression blocks_to_cover(const Expression& size, const std::vector<Expression>& divisors) {
  std::string divisor = "1";
  for (const Expression& each : divisors) divisor += formatted(" * int({})", each.text());
  return {formatted("ceil_div({}, {})", size.text(), divisor), size.where()};
}

std::vector<JsonField> one_or_more(const std::optional<JsonField>& field) {
  return field ? field->one_or_more(max_recipe_items) : std::vector<JsonField>();
}

std::optional<JsonField> divisors_along(const JsonField& specification, std::size_t axis) {
  return specification.find(formatted("GridDiv{}", axis_letters.at(axis)));
}

bool has_divisors(const JsonField& specification) {
  return divisors_along(specification, 0) || divisors_along(specification, 1) ||
         divisors_along(specification, 2);
}

Expression grid_along(const JsonField& specification, std::size_t axis, const Expression& block,
                      Backend backend) {
  const auto sizes = one_or_more(specification.find("ProblemSize"));
  if (has_divisors(specification)) {
    if (sizes.empty()) specification.fail("GridDivX, GridDivY and GridDivZ need a ProblemSize");
    if (axis >= sizes.size()) return one();
    std::vector<Expression> divisors;
    for (const JsonField& item : one_or_more(divisors_along(specification, axis))) {
      divisors.push_back(expression_in(item));
    }
    return blocks_to_cover(expression_in(sizes[axis]),
                           divisors.empty() ? std::vector{block} : divisors);
  }
  const auto convention = specification.find("GlobalSizeType");
  const bool counts_threads = convention ? word_in(*convention, {"OpenCL", "CUDA", "Vulkan"}) == 0
                                         : backend == Backend::opencl;
  const Expression global = size_along(specification.at("GlobalSize"), axis);
  return counts_threads ? blocks_to_cover(global, {block}) : global;
}

// With no divisors, Kernel Tuner covers the ProblemSize and KTT launches the GlobalSize.
void require_one_grid(const JsonField& specification, const StageSpec& stage, const Recipe& recipe,
                      const Kernel& kernel) {
  const auto sizes = one_or_more(specification.find("ProblemSize"));
  if (sizes.empty() || has_divisors(specification)) return;
  Scope scope = shape_of(recipe);
  for (const Parameter& parameter : kernel.parameters) {
    scope.set(parameter.name, values_of(parameter, scope).front());
  }
  for (std::size_t axis = 0; axis < stage.grid.size(); ++axis) {
    const Expression covering =
        axis < sizes.size() ? blocks_to_cover(expression_in(sizes[axis]), {stage.block[axis]})
                            : one();
    if (covering.integer(scope) == stage.grid[axis].integer(scope)) continue;
    specification.fail(
        formatted("ProblemSize gives {} blocks along {} and GlobalSize gives {}; to use the first, "
                  "add GridDiv{}",
                  covering.integer(scope), axis_letters.at(axis), stage.grid[axis].integer(scope),
                  axis_letters.at(axis)));
  }
}

// Kernel Tuner defines these for every kernel.
void add_kernel_tuner_macros(const StageSpec& stage, Kernel& kernel) {
  const auto define = [&](const std::string& name, const Expression& value) {
    if (std::ranges::count(kernel.parameters, name, &Parameter::name) == 0) {
      kernel.defines[name] = value;
    }
  };
  define("kernel_tuner", one());
  for (std::size_t axis = 0; axis < stage.grid.size(); ++axis) {
    define(formatted("block_size_{}", "xyz"[axis]), stage.block[axis]);
    define(formatted("grid_size_{}", "xyz"[axis]), stage.grid[axis]);
  }
}

TextTemplate verbatim(const std::string& text, const JsonField& field) {
  return {replaced(replaced(text, "{", "{{"), "}", "}}"), field.where()};
}

void refuse_what_has_no_match(const JsonField& specification) {
  if (const auto field = specification.find("Profiling"); field && field->literal().truthy()) {
    refuse(*field, "collecting hardware counters", "set it to false");
  }
  if (const auto field = specification.find("SimulationInput")) {
    refuse(*field, "simulation within `tune`", "remove it, or run `burnish replay` on the results");
  }
  if (const auto field = specification.find("Stream"); field && field->literal().truthy()) {
    refuse(*field, "a stream of the file's choosing", "set it to null");
  }
}

}  // namespace

void read_launch(const JsonField& specification, const Recipe& recipe, Kernel& kernel) {
  refuse_what_has_no_match(specification);
  const JsonField entry = specification.at("KernelName");
  Stage stage{.spec = {.name = kernel.name, .where = specification.where()},
              .entry = verbatim(entry.string(), entry),
              .entry_where = entry.where()};
  std::vector<std::string> known = names_of(recipe.choices);
  for (const Parameter& parameter : kernel.parameters) known.push_back(parameter.name);
  for (std::size_t axis = 0; axis < axis_letters.size(); ++axis) {
    const Expression& block =
        stage.spec.block.emplace_back(size_along(specification.at("LocalSize"), axis));
    block.require_known(known);  // Before the grid repeats it.
    stage.spec.grid.push_back(grid_along(specification, axis, block, kernel.backend));
  }
  require_one_grid(specification, stage.spec, recipe, kernel);
  if (const auto bytes = specification.find("SharedMemory"); bytes && bytes->literal().truthy()) {
    if (kernel.backend != Backend::cuda) {
      refuse(*bytes, "dynamic shared memory in OpenCL",
             "use an argument whose MemoryType is Local");
    }
    stage.spec.shared_memory = expression_in(*bytes);
  }
  for (const JsonField& item : specification.items_of("CompilerOptions", max_recipe_items)) {
    // KTT joins them with spaces, so one item may hold several.
    for (const std::string& option : split(item.string(), ' ')) {
      kernel.options.push_back(verbatim(option, item));
    }
  }
  if (is_for_kernel_tuner(specification)) add_kernel_tuner_macros(stage.spec, kernel);
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.name.find("loop_unroll_factor") != std::string::npos) {
      kernel.unroll_factors.push_back(parameter.name);
    }
  }
  kernel.stages.push_back(std::move(stage));
}

}  // namespace burnish::t1
