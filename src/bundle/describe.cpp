#include "bundle/describe.hpp"

#include <algorithm>
#include <cmath>

#include "bundle/conditions.hpp"
#include "bundle/digests.hpp"
#include "core/format.hpp"
#include "device/opencl/api.hpp"
#include "plan/resolve.hpp"
#include "runtime/late_scalars.hpp"
#include "tune/build.hpp"

namespace burnish::bundle {
namespace {

// A prepared stage has its geometry and its local memory fixed.
void require_scalars_only_in_values(const runtime::BundledRecipe& recipe,
                                    const std::optional<Clock>& clock, const StageSpec& stage) {
  std::vector<Expression> fixed;
  for (const auto* sides : {&stage.grid, &stage.block, &stage.cluster}) {
    fixed.insert(fixed.end(), sides->begin(), sides->end());
  }
  for (const auto* each : {&stage.shared_memory, &stage.threads, &stage.when}) {
    if (*each) fixed.push_back(**each);
  }
  for (const ArgumentSpec& argument : stage.arguments) {
    if (argument.kind == ArgumentSpec::Kind::local_memory) fixed.push_back(argument.expression);
  }
  for (const Expression& expression : fixed) {
    if (runtime::depends_on_scalars(expression, recipe, clock)) {
      expression.fail("in a bundle this is fixed at prepare time, so it cannot depend on a scalar");
    }
  }
}

// The recipe's own figure, or else the size of the buffers that are always there.
Expression bytes_moved(const Problem& problem) {
  const Recipe& recipe = *problem.recipe;
  if (recipe.bytes) return *recipe.bytes;
  std::string text = "0";
  for (const auto& [spec, contents] : recipe.buffers) {
    if (spec.access == Access::scratch || spec.when) continue;
    text += formatted(" + {}", size_of(resolve_buffer(spec, problem.scope())->type));
    for (const Expression& size : spec.shape) text += formatted(" * ({})", size.text());
  }
  return {text, {.file = recipe.path.string()}};
}

runtime::Shape shape_of(const runtime::BundledRecipe& recipe, const Problem& problem) {
  runtime::Shape shape;
  for (const auto& [name, value] : problem.shape) {
    if (shape.size() >= recipe.choices.size()) {
      shape.push_back(value.integer());
      continue;
    }
    const std::vector<Value>& alternatives = recipe.choices[shape.size()].alternatives;
    shape.push_back(std::ranges::find(alternatives, value) - alternatives.begin());
  }
  return shape;
}

std::vector<runtime::DeviceRates> stated_rates_of(const Configuration& configuration) {
  const Scope scope(nullptr, configuration.parameters);
  const auto rate = [&](const std::optional<Expression>& stated) {
    const auto number = static_cast<double>(stated ? stated->number(scope) : 0);
    if (stated && (number <= 0 || !std::isfinite(number))) {
      stated->fail("a rate must be above zero");
    }
    return number;
  };
  std::vector<runtime::DeviceRates> all;
  all.reserve(configuration.kernel->stated_rates.size());
  for (const auto& [device, macs, prepare, merge] : configuration.kernel->stated_rates) {
    all.push_back({.device = device,
                   .rates = {.kernel_macs_cycle = rate(macs),
                             .prepare_bytes_cycle = rate(prepare),
                             .merge_bytes_cycle = rate(merge)}});
  }
  return all;
}

runtime::BundledEntry describe_entry(const Nominee& nominee, Program program,
                                     std::span<const Site> sites) {
  const Kernel& kernel = *nominee.configuration.kernel;
  const Problem& home = sites[nominee.home].problem;
  runtime::BundledEntry entry{.kernel = kernel.name,
                              .program = std::move(program),
                              .checked_for = offered_for(nominee, sites),
                              .alignment = nominee.alignment,
                              .needs_all_threads = nominee.needs_all_threads,
                              .is_portable = kernel.is_portable,
                              .cost = kernel.cost,
                              .stated_rates = stated_rates_of(nominee.configuration)};
  entry.constraints = constraints_on(nominee, entry.program, home);
  // PoCL's binaries hold the names of temporary files, so no two are alike.
  const bool keeps_native = !opencl::is_pocl_on_host(home.device);
  for (const auto& binary : entry.program.binaries) {
    entry.code.push_back({.native = keeps_native ? std::string_view(binary->code) : "",
                          .portable = binary->portable});
  }
  runtime::Timing once;
  std::int64_t threads = 0;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    const bool is_offered = nominee.serves(site) && (!nominee.restriction || sites[site].is_tuned);
    const Times times = is_offered ? nominee.times.at(site) : Times();
    entry.launch.seconds.push_back(times.launch.count());
    once.seconds.push_back(times.once.count());
    threads = std::max(threads, times.threads);
  }
  if (std::ranges::max(once.seconds) > 0) entry.once = std::move(once);
  entry.rates.units = static_cast<double>(threads > 0 ? threads : home.device.cores);
  return entry;
}

}  // namespace

runtime::BundledRecipe describe_recipe(const Recipe& recipe) {
  runtime::BundledRecipe described{.id = recipe.id, .requirements = requirements_of(recipe)};
  for (const Choice& each : recipe.choices) {
    described.choices.push_back({.name = each.name, .alternatives = each.alternatives});
  }
  for (const Dimension& each : recipe.dimensions) {
    described.dimensions.push_back({.name = each.name, .value = each.size});
  }
  for (const ScalarSpec& each : recipe.scalars) {
    described.scalars.push_back({.name = each.name, .value = each.value});
  }
  for (const Kernel& kernel : recipe.kernels) {
    for (const Stage& stage : kernel.stages) {
      require_scalars_only_in_values(described, recipe.clock, stage.spec);
    }
  }
  described.operation_digest = digest_of_operation(recipe);
  return described;
}

runtime::BundledTarget describe_target(const runtime::BundledRecipe& recipe,
                                       std::span<const Site> sites,
                                       std::span<Nominee* const> chosen,
                                       std::vector<Program> programs) {
  const Problem& first = sites.front().problem;
  runtime::BundledTarget target{
      .device = first.device,
      .recipe_digest = digest_of_recipe(*first.recipe, first.device.id.backend),
      .bytes = bytes_moved(first)};
  for (const Site& site : sites) {
    target.shapes.push_back({.shape = shape_of(recipe, site.problem), .is_tuned = site.is_tuned});
  }
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    target.entries.push_back(describe_entry(*chosen[at], std::move(programs[at]), sites));
  }
  return target;
}

runtime::BundledTarget describe_target(Workshop& workshop, const runtime::BundledRecipe& recipe,
                                       std::span<const Site> sites,
                                       std::span<Nominee* const> chosen) {
  std::vector<Program> programs;
  for (const Nominee* nominee : chosen) {
    const Problem& home = sites[nominee->home].problem;
    const Draft draft =
        workshop.drafter_for(home, home.device).draft_to_ship(nominee->configuration);
    const Build build(nominee->configuration.kernel->name, draft, workshop.compilers());
    build.wait(workshop.supervisor());
    if (const auto error = build.compile_error()) {
      throw SystemError(formatted("{} no longer compiles: {}", nominee->name(), *error));
    }
    programs.push_back(build.program());
  }
  return describe_target(recipe, sites, chosen, std::move(programs));
}

Draft bare_draft(const Configuration& configuration, const Problem& home, SourceShelf& shelf) {
  DeviceInfo device = home.device;
  device.id.backend = configuration.kernel->backend;  // A reference may have another.
  return Drafter(*home.recipe, home.scope(), device, {}, shelf).draft_to_ship(configuration);
}

}  // namespace burnish::bundle
