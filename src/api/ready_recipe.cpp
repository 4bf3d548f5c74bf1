#include "api/ready_recipe.hpp"

#include <random>

#include "api/recipe_files.hpp"
#include "core/format.hpp"
#include "recipe/item.hpp"
#include "recipe/names.hpp"
#include "recipe/problem.hpp"
#include "recipe/toml.hpp"

namespace burnish::api {
namespace {

Buffer& buffer_named(burnish::Recipe& recipe, const std::string& name, const Location& where) {
  return recipe.buffers[&require_buffer(recipe, name, where) - recipe.buffers.data()];
}

Buffer& output_named(burnish::Recipe& recipe, const std::string& name, const Location& where) {
  Buffer& buffer = buffer_named(recipe, name, where);
  if (!PlannedBuffer{.access = buffer.spec.access}.is_output()) {
    throw InputError(where, formatted("'{}' is no output: make it write or readwrite", name));
  }
  return buffer;
}

Kernel& kernel_named(burnish::Recipe& recipe, const std::string& name, const Location& where) {
  const auto found = std::ranges::find(recipe.kernels, name, &Kernel::name);
  if (found == recipe.kernels.end()) {
    throw InputError(where, unknown_name("kernel", name, names_of(recipe.kernels)));
  }
  return *found;
}

// With no version, one that no stored trial has.
template <class Function>
Callback<Function> versioned(Callback<Function> callback) {
  std::random_device random;
  if (callback.version.empty()) {
    callback.version = formatted("{}-{}-{}", random(), random(), random());
  }
  return callback;
}

Expression expression_for(const ConstraintCallback& constraint, const Kernel& kernel,
                          const Location& where) {
  const std::vector<std::string> known = names_of(kernel.parameters);
  std::vector<std::string> names;
  for (const std::string& name : constraint.parameters.empty() ? known : constraint.parameters) {
    if (std::ranges::count(known, name) == 0) {
      throw InputError(where, unknown_name("parameter", name, known));
    }
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  const auto holds = [names, function = constraint.function](std::span<const Value> values) {
    Table parameters;
    parameters.reserve(names.size());
    for (std::size_t at = 0; at < names.size(); ++at) {
      parameters.emplace_back(names[at], item_of(values[at]));
    }
    return function(parameters);
  };
  return {names, holds, where};
}

}  // namespace

ReadyRecipe::ReadyRecipe(const Recipe& source, const std::vector<std::string>& kernels)
    : is_file_(source.state().is_as_loaded) {
  const Recipe::State& state = source.state();
  Path file = state.file.value_or("");
  if (state.file && absolute(file).parent_path() != state.folder) {
    file = state.folder / file.filename();  // The program has changed folder since.
  }
  if (state.is_t1()) {
    recipe_ = std::make_shared<burnish::Recipe>(read_recipe(file));
  } else if (is_file_) {
    recipe_ = std::make_shared<burnish::Recipe>(read_recipe(state.document, file, state.folder));
    recipe_->is_builtin = state.is_builtin;
  } else {
    Item document = write_sources(state, folder());
    file = folder() / (state.file ? file.filename() : "recipe.toml");
    write_file(file, toml_text(std::get<Table>(state.document.data)));  // For digests and evidence.
    recipe_ =
        std::make_shared<burnish::Recipe>(read_recipe(std::move(document), file, state.folder));
  }
  attach_arrays(state);
  attach_callbacks(state);
  attach_launchers(state, kernels);
}

const Path& ReadyRecipe::folder() {
  if (!janitor_) janitor_ = std::make_unique<Janitor>();
  return janitor_->folder();
}

void ReadyRecipe::attach_arrays(const Recipe::State& state) {
  for (const auto& [name, given] : state.inputs) {
    auto& [spec, contents] = buffer_named(*recipe_, name, given.where);
    if (!PlannedBuffer{.access = spec.access}.is_input()) {
      throw InputError(given.where, formatted("'{}' is no input: make it read or readwrite", name));
    }
    contents.file = {.where = given.where, .path = write_array(*given.thing, "", folder())};
  }
  for (const auto& [name, given] : state.answers) {
    Contents& contents = output_named(*recipe_, name, given.where).contents;
    contents.expected =
        DataFile{.where = given.where, .path = write_array(*given.thing, "_expected", folder())};
  }
}

void ReadyRecipe::attach_callbacks(const Recipe::State& state) {
  if (state.reference) {
    recipe_->reference = {.name = "reference",
                          .where = state.reference->where,
                          .launcher = Callback<Launcher>{.function = state.reference->thing}};
  }
  for (const auto& [constraint, where] : state.constraints) {
    Kernel& kernel = kernel_named(*recipe_, constraint.kernel, where);
    kernel.constraints.push_back(expression_for(constraint, kernel, where));
  }
  for (const auto& [name, given] : state.comparisons) {
    output_named(*recipe_, name, given.where).contents.comparison = versioned(given.thing);
  }
}

void ReadyRecipe::attach_launchers(const Recipe::State& state,
                                   const std::vector<std::string>& kernels) {
  std::set<Backend> backends;
  for (const auto& [name, given] : state.launchers) {
    Kernel& kernel = kernel_named(*recipe_, name, given.where);
    kernel.launcher = versioned(given.thing);
    const bool may_stand_in = !recipe_->reference;
    if (!kernels.empty() && std::ranges::count(kernels, name) == 0 && !may_stand_in) continue;
    launched_kernel_ = name;
    backends.insert(kernel.backend);
  }
  // Their rivals must be timed by the same clock.
  for (Kernel& kernel : recipe_->kernels) {
    if (!kernel.launcher && backends.contains(kernel.backend)) {
      kernel.launcher = {.function = [](Launch& launch) { launch.run(); }, .version = "stages"};
    }
  }
}

void ReadyRecipe::refuse_launchers(std::string_view why) const {
  if (!launched_kernel_) return;
  throw InputError(formatted("kernel '{}' has a host launcher, {}; leave it out with `kernels`",
                             *launched_kernel_, why));
}

}  // namespace burnish::api
