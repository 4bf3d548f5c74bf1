#include "bundle/digests.hpp"

#include <algorithm>

#include "bundle/conditions.hpp"
#include "bundle/describe.hpp"
#include "core/format.hpp"

namespace burnish::bundle {
namespace {

void add_file(Hasher& hasher, const Path& file) {
  hasher.add(with_plain_line_ends(without_mark(MappedFile(file).contents())));
}

void add_interval(Hasher& hasher, const std::optional<Interval>& interval) {
  hasher.add(interval ? interval->low.text() : "", interval ? interval->high.text() : "");
}

// As it was written.
void add_template(Hasher& hasher, TextTemplate text) {
  for (Expression& expression : text.expressions()) {
    expression = {Value(formatted("{{{}}}", expression.text())), expression.where()};
  }
  hasher.add(text.render(Scope()));
}

// Data files may be huge, so they count only as being there.
void add_contents(Hasher& hasher, const Contents& contents) {
  const auto& [fill, range, is_normal, file, expected, tolerance, comparison] = contents;
  add_to(hasher, fill);
  add_interval(hasher, range);
  const auto* answer = expected ? std::get_if<Expression>(&*expected) : nullptr;
  hasher.add(is_normal, file.has_value(), expected.has_value(),
             answer != nullptr ? answer->text() : "", tolerance ? tolerance->absolute.text() : "",
             tolerance ? tolerance->relative.text() : "", comparison ? comparison->version : "");
}

// With the scratch buffers that it uses, and without its sources.
void add_kernel(Hasher& hasher, const Kernel& kernel, const Recipe& recipe) {
  hasher.add(kernel.name, kernel.backend, kernel.follows_clock, kernel.is_portable,
             kernel.unroll_factors, kernel.launcher ? kernel.launcher->version : "");
  hasher.add(kernel.parameters.size(), kernel.constraints.size(), kernel.defines.size(),
             kernel.options.size(), kernel.stages.size());
  for (const Parameter& parameter : kernel.parameters) {
    hasher.add(parameter.name);
    // Constant values say only what to tune. The others limit where an entry is offered.
    for (const Expression& values : parameter.values) {
      if (!values.names().empty()) hasher.add(values.text());
    }
  }
  for (const Expression& constraint : kernel.constraints) hasher.add(constraint.text());
  for (const auto& [name, value] : kernel.defines) hasher.add(name, value.text());
  for (const TextTemplate& option : kernel.options) add_template(hasher, option);
  std::set<std::string> used;
  for (const Stage& stage : kernel.stages) {
    add_to(hasher, stage.spec);
    add_template(hasher, stage.entry);
    for (const std::string& name : stage.spec.buffers()) used.insert(name);
  }
  for (const auto& [spec, contents] : recipe.buffers) {
    if (spec.access == Access::scratch && used.contains(spec.name)) add_to(hasher, spec);
  }
}

Hasher hasher_of_checks(const Recipe& recipe) {
  Hasher hasher;
  hasher.add(digest_of_operation(recipe));
  for (const Choice& choice : recipe.choices) hasher.add(choice.is_shared);
  for (const ScalarSpec& scalar : recipe.scalars) add_interval(hasher, scalar.range);
  for (const auto& [spec, contents] : recipe.buffers) {
    if (spec.access != Access::scratch) add_contents(hasher, contents);
  }
  if (recipe.reference) add_kernel(hasher, *recipe.reference, recipe);
  return hasher;
}

}  // namespace

std::string digest_of_operation(const Recipe& recipe) {
  Hasher hasher;
  for (const Choice& choice : recipe.choices) {
    hasher.add(choice.name, Value(choice.alternatives).repr());
  }
  for (const Dimension& dimension : recipe.dimensions) {
    hasher.add(dimension.name, recipe.is_derived(dimension) ? dimension.size.text() : "");
  }
  for (const ScalarSpec& scalar : recipe.scalars) hasher.add(scalar.name, scalar.value.text());
  for (const Expression& requirement : requirements_of(recipe)) hasher.add(requirement.text());
  for (const Buffer& buffer : recipe.buffers) {
    if (buffer.spec.access != Access::scratch) add_to(hasher, buffer.spec);
  }
  if (recipe.clock) add_to(hasher, *recipe.clock);
  return hasher.digest().hex();
}

std::string digest_of_recipe(const Recipe& recipe, Backend backend) {
  Hasher hasher = hasher_of_checks(recipe);
  for (const Kernel& kernel : recipe.kernels) {
    if (kernel.backend != backend) continue;
    add_kernel(hasher, kernel, recipe);
    for (const Stage& stage : kernel.stages) add_file(hasher, stage.source.path);
  }
  return hasher.digest().hex();
}

std::string digest_of_sources(std::span<const Site> sites, std::span<Nominee* const> chosen) {
  const Problem& first = sites.front().problem;
  const Recipe& recipe = *first.recipe;
  Hasher hasher = hasher_of_checks(recipe);
  SourceShelf shelf;
  const auto add_sources = [&](const Configuration& configuration, const Problem& home) {
    for (const SourceTree* tree : bare_draft(configuration, home, shelf).sources) {
      for (const Path& file : tree->user_files()) add_file(hasher, file);
    }
  };
  if (recipe.reference) add_sources({.kernel = &*recipe.reference}, first);
  for (const Nominee* nominee : chosen) {
    add_kernel(hasher, *nominee->configuration.kernel, recipe);
    add_sources(nominee->configuration, sites[nominee->home].problem);
  }
  return hasher.digest().hex();
}

}  // namespace burnish::bundle
