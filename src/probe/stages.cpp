#include "probe/stages.hpp"

#include <algorithm>

#include "plan/resolve.hpp"
#include "probe/passes.hpp"

namespace burnish::probe {
namespace {

std::string pass_name(const Stage& stage) { return "stage:" + stage.spec.name; }

bool runs_once(const ProgramStage& stage) { return stage.spec.once; }

// Those of the program, in the order that they run.
std::vector<const Stage*> stages_of(Testbed& base) {
  const Scope shape = base.problem().scope();
  const std::optional<Clock>& clock = base.problem().recipe->clock;
  const Scope scope = first_step_scope(shape, base.configuration().parameters, clock);
  std::vector<const Stage*> stages;
  for (const Stage& stage : base.configuration().kernel->stages) {
    if (is_drafted(stage.spec, scope, clock.has_value())) stages.push_back(&stage);
  }
  std::ranges::stable_partition(stages, [](const Stage* stage) { return stage->spec.once; });
  return stages;
}

Clock first_step_of(const Clock& clock) { return {.where = clock.where, .dt = clock.dt}; }

Specimen first_stages(std::size_t count) {
  return Specimen({.rearrange = [count](Program& program) {
    std::ranges::stable_partition(program.stages, runs_once);
    program.stages.resize(count);
    if (program.clock) program.clock = first_step_of(*program.clock);
  }});
}

std::vector<std::string> buffers_of(const Stage& stage) {
  std::vector<std::string> names = stage.spec.buffers();
  for (std::string& name : stage.reference->stages.front().spec.buffers()) {
    names.push_back(std::move(name));
  }
  return names;
}

// The stage as an operation of its own. Its inputs are what the stages before it left in `dump`,
// its reference is the recipe's, and the kernel's parameters are among its choices.
Recipe recipe_of_stage(const Testbed& base, const Stage& stage, const Path& dump) {
  const Problem& problem = base.problem();
  Recipe recipe{
      .path = problem.recipe->path, .base = problem.recipe->base, .id = problem.recipe->id};
  if (problem.recipe->clock) recipe.clock = first_step_of(*problem.recipe->clock);
  recipe.reference = *stage.reference;
  for (const auto& values : {problem.shape, problem.scalars[0], base.configuration().parameters}) {
    for (const auto& [name, value] : values) {
      recipe.choices.push_back({.name = name, .alternatives = {value}});
    }
  }
  for (const auto& [name, value] : base.configuration().parameters) {
    recipe.reference->defines.try_emplace(name, value, stage.spec.where);
  }
  Kernel& kernel = recipe.kernels.emplace_back(*base.configuration().kernel);
  kernel.stages = {stage};
  kernel.stages.front().spec.once = false;

  const std::vector<std::string> used = buffers_of(stage);
  for (Buffer buffer : problem.recipe->buffers) {
    if (std::ranges::count(used, buffer.spec.name) == 0) continue;
    if (buffer.spec.access != Access::read) buffer.spec.access = Access::readwrite;
    buffer.spec.clear.reset();
    const DataFile file{.where = buffer.spec.where, .path = observed_file(dump, buffer.spec.name)};
    const std::optional<ToleranceSpec> tolerance = buffer.contents.tolerance;
    buffer.contents = {.file = file, .tolerance = tolerance};
    recipe.buffers.push_back(std::move(buffer));
  }
  return recipe;
}

Pass compare_with_own_reference(Testbed& base, const Stage& stage, std::size_t earlier_stages) {
  const Path dump = base.lab().dump_folder("stage");
  Specimen before = first_stages(earlier_stages);
  base.examine(before, {.dump_folder = dump, .dumped = buffers_of(stage)});
  try {
    const Recipe recipe = recipe_of_stage(base, stage, dump);
    Lab lab = base.lab();
    lab.uses_reference = true;
    Testbed alone(
        lab, make_problem(recipe, {}, base.problem().device),
        {.kernel = &recipe.kernels.front(), .parameters = base.configuration().parameters});
    Specimen specimen;
    Pass pass = pass_from(pass_name(stage), alone.examine(specimen, reporting_exam(alone, {})));
    if (pass.code == name_of(Outcome::wrong_result)) pass.code = "stage_diverged";
    return pass;
  } catch (const InputError& error) {
    return {.name = pass_name(stage),
            .ruling = Ruling::unverified,
            .completed = false,
            .code = "reference_failed",
            .message = error.what()};
  }
}

}  // namespace

std::vector<Pass> skipped_stage_passes(Testbed& base, const std::string& why) {
  std::vector<Pass> passes;
  for (const Stage* stage : stages_of(base)) {
    passes.push_back(Pass::skipped(pass_name(*stage), why));
  }
  return passes;
}

StagePasses run_stage_passes(Testbed& base) {
  const std::vector<const Stage*> stages = stages_of(base);
  StagePasses result{.passes = skipped_stage_passes(base, "an earlier stage did not finish")};
  for (std::size_t at = 0; at < stages.size() && result.all_ran; ++at) {
    Specimen so_far = first_stages(at + 1);
    Measurement measurement = base.examine(so_far, {});
    result.all_ran = ran_to_end(measurement.verdict);
    if (measurement.verdict.outcome == Outcome::memory_error) {  // That is for the guards to say.
      if (stages.size() > 1) {
        measurement.verdict.message.insert(0, "stage '" + stages[at]->spec.name + "' ");
      }
      if (!result.damage) result.damage = fault_in(measurement.verdict);
      measurement.verdict = {};
    }
    const bool compares = stages[at]->reference && result.all_ran && !result.damage;
    result.passes[at] = compares ? compare_with_own_reference(base, *stages[at], at)
                                 : pass_from(pass_name(*stages[at]), measurement);
  }
  return result;
}

}  // namespace burnish::probe
