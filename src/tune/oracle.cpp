#include "tune/oracle.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace burnish {

std::string label_of(const std::string& kernel, std::span<const NamedValue> parameters) {
  return std::string(trimmed(formatted("{} {}", kernel, format_assignments(parameters))));
}

Oracle::Oracle(Workshop& workshop, const Problem& problem, const Workload& workload,
               const Space& space)
    : workshop_(&workshop), problem_(&problem), workload_(&workload) {
  if (!workload.needs_reference()) return;
  if (problem.recipe->reference) {
    adopt_reference(*problem.recipe->reference);
  } else {
    adopt_stand_in(space);
  }
}

DeviceInfo Oracle::device_for(const Kernel& kernel) {
  if (kernel.backend == problem_->device.id.backend) return problem_->device;
  return workshop_->find_device({.backend = kernel.backend});
}

void Oracle::adopt_reference(const Kernel& reference) {
  try {
    adopt({.kernel = &reference}, device_for(reference));
  } catch (const SystemError& error) {
    throw InputError(reference.where, formatted("the reference cannot run here: {}", error.what()));
  }
}

// From the recipe as written, so that --kernel and --set do not change what is trusted.
void Oracle::adopt_stand_in(const Space& space) {
  for (const Kernel& kernel : problem_->recipe->kernels) {
    DeviceInfo device;
    try {
      device = device_for(kernel);
    } catch (const SystemError&) {
      continue;
    }
    const auto in_play = std::ranges::find(space.kernels(), kernel.name, &Kernel::name);
    std::optional<KernelSpace> own;
    const KernelSpace& part = in_play == space.kernels().end() || problem_->is_narrowed
                                  ? own.emplace(kernel, problem_->scope_on(device))
                                  : space.parts()[in_play - space.kernels().begin()];
    if (part.size() == 0) continue;
    const Configuration configuration{.kernel = &kernel,
                                      .parameters = values_at(part.axes(), part.defaults())};
    stand_in_ = label_of(kernel.name, configuration.parameters);
    adopt(configuration, device);
    return;
  }
  throw InputError(problem_->kernels.front().where,
                   "there is no reference, and no default to stand in for one");
}

void Oracle::adopt(const Configuration& configuration, const DeviceInfo& device) {
  where_ = configuration.kernel->where;
  drafter_.emplace(*problem_->recipe, problem_->scope_on(device), device,
                   workshop_->toolchain(device));
  draft_ = drafter_->draft(configuration);
}

void Oracle::start_compiling() {
  if (draft_ && !build_) build_.emplace("reference", *draft_, workshop_->compilers());
}

void Oracle::require_sources_unchanged() const {
  if (drafter_) drafter_->require_sources_unchanged();
}

Reference Oracle::finish_reference(std::optional<Seconds> timeout) {
  start_compiling();
  while (!build_->is_ready()) workshop_->supervisor().wait();
  const DeviceInfo& device = drafter_->device();
  const std::string label =
      stand_in_ ? formatted("the default ({}), which stands in for a reference,", *stand_in_)
                : "the reference";
  auto [trial, candidate] = build_->finish(scopes_of(*problem_, *workload_, device), device);
  if (!candidate) {
    const bool has_log = trial.verdict.outcome == Outcome::compile_error;
    throw InputError(where_, formatted("{} {}", label,
                                       has_log ? "does not compile:\n" + trial.compile_log
                                               : "cannot run: " + trial.verdict.message));
  }
  // A plain reference may be far slower than any candidate.
  const Seconds allowed = stand_in_ ? timeout.value_or(Seconds(60))
                                    : std::max(timeout.value_or(Seconds(0)), Seconds(600));
  return {.label = label,
          .where = where_,
          .device = device,
          .candidate = std::move(*candidate),
          .deadlines = {.setup = allowed, .first_launch = allowed, .launch = allowed}};
}

Baseline Oracle::establish(std::optional<Seconds> timeout) {
  Establish request{.workload = *workload_};
  if (draft_) request.reference = finish_reference(timeout);
  Answer answer = workshop_->worker().call(request);
  if (const auto* death = std::get_if<Death>(&answer); death != nullptr && request.reference) {
    throw InputError(where_, formatted("{} {}", request.reference->label, death->text()));
  }
  return std::get<Baseline>(reply_in(std::move(answer), "the worker"));
}

}  // namespace burnish
