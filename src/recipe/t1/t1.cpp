#include "recipe/t1/t1.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "recipe/names.hpp"

namespace burnish::t1 {
namespace {

constexpr const char* problem_size = "ProblemSize";

// As a choice with one alternative, it reaches every expression and tells problems apart.
void read_problem_size(const JsonField& specification, Recipe& recipe) {
  const auto field = specification.find(problem_size);
  if (!field) return;
  std::vector<Value> sizes;
  for (const JsonField& item : field->one_or_more(3)) {
    const Expression size = expression_in(item);
    if (!size.names().empty()) return;  // It depends on parameters, and serves only the grid.
    sizes.emplace_back(size.integer(Scope()));
  }
  recipe.choices.push_back(
      {.name = problem_size, .alternatives = {field->is_array() ? Value(sizes) : sizes.front()}});
}

Backend backend_in(const JsonField& language, Purpose purpose) {
  if (language.string() == "OpenCL") return Backend::opencl;
  if (language.string() != "CUDA" && purpose == Purpose::run) {
    refuse(language, formatted("the language '{}'", printable(language.string(), 40)),
           "use CUDA or OpenCL");
  }
  return Backend::cuda;
}

}  // namespace

Recipe read(const Path& path, Purpose purpose) {
  const JsonField root = JsonField::parse(read_recipe_text(path), path.string());
  const JsonField space = root.at("ConfigurationSpace");
  const JsonField specification = root.at("KernelSpecification");
  Recipe recipe{.path = path, .id = path.stem().string()};
  Kernel kernel{.name = specification.at("KernelName").string(),
                .where = specification.where(),
                .backend = backend_in(specification.at("Language"), purpose)};
  read_problem_size(specification, recipe);
  read_space(space, is_for_kernel_tuner(specification), kernel);
  if (purpose == Purpose::run) {
    read_launch(specification, recipe, kernel);
    read_arguments(specification, recipe, kernel);
    recipe.preferences = read_preferences(root);
  }
  recipe.kernels.push_back(std::move(kernel));
  check_names(recipe);
  // Last, so that a file which comes without its kernel still hears of its other faults.
  for (Stage& stage : recipe.kernels.front().stages) {
    stage.source = file_in(specification.at("KernelFile"), recipe);
  }
  return recipe;
}

bool is_for_kernel_tuner(const JsonField& specification) {
  return specification.find(problem_size).has_value();
}

Scope shape_of(const Recipe& recipe) {
  Scope scope;
  for (const Choice& each : recipe.choices) scope.set(each.name, each.alternatives.front());
  return scope;
}

Expression expression_in(const JsonField& field) {
  return field.is_string() ? Expression(field.string(), field.where())
                           : Expression(field.literal(), field.where());
}

std::size_t word_in(const JsonField& field, const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, field.string());
  if (found == words.end()) field.fail(unknown_name("value", field.string(), words));
  return found - words.begin();
}

void refuse(const JsonField& field, std::string_view feature, std::string_view instead) {
  field.fail(formatted("{} is not supported; {}", feature, instead));
}

// KTT looks beside the file. Kernel Tuner also looks in the current folder, and in the one above.
DataFile file_in(const JsonField& field, const Recipe& recipe) {
  const Path folder = std::filesystem::absolute(recipe.path).parent_path();
  for (const Path& root : {folder, std::filesystem::current_path(), folder / ".."}) {
    if (is_readable_file(root / field.string())) {
      return {.where = field.where(), .path = root / field.string()};
    }
  }
  field.fail(formatted("no such file, or it cannot be read: '{}' (paths are relative to this file)",
                       printable(field.string(), 200)));
}

}  // namespace burnish::t1
