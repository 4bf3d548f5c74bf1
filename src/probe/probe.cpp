#include "probe/probe.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "probe/artifacts.hpp"
#include "probe/controls.hpp"
#include "probe/mutants.hpp"
#include "probe/passes.hpp"
#include "probe/sources.hpp"
#include "probe/stages.hpp"
#include "probe/strict.hpp"
#include "probe/sweep.hpp"

namespace burnish::probe {
namespace {

std::string reproducing_command(const Evidence& evidence, const Selection& selection,
                                const ProbeOptions& options) {
  std::string command = formatted("{} probe {}", shell_word(options.program),
                                  shell_word(evidence.recipe->argument()));
  const auto add = [&](std::string_view flag, const std::string& value) {
    command += formatted(" {} {}", flag, shell_word(value));
  };
  add("--device", evidence.adapter->device.id.text());
  add("--kernel", evidence.kernel);
  for (const auto& [name, value] : evidence.parameters) add("--set", name + "=" + value.text());
  for (const auto& [name, text] : selection.dimensions) {
    add("--dim", formatted("{}={}", name, text));
  }
  add("--seed", std::to_string(selection.seed.value_or(evidence.seed)));
  if (options.timeout) add("--timeout", formatted("{}s", options.timeout->count()));
  return command + " --shapes 0";
}

class Prober {
 public:
  Prober(Workshop& workshop, const ProbeOptions& options, const Problem& problem,
         Configuration configuration, Evidence& evidence)
      : options_(options),
        problem_(problem),
        configuration_(std::move(configuration)),
        evidence_(evidence),
        lab_{.workshop = &workshop,
             .timeout = options.timeout,
             .listed_elements = evidence.bounds.samples} {}

  void run() {
    options_.on_progress("compiling");
    set_up();
    Sweep sweep(*base_, kernel_, options_.selection);
    add(compile_pass(*base_, kernel_));
    const bool compiled = !has_failed();
    run_base_passes();
    const auto failed = std::ranges::find(evidence_.passes, Ruling::fail, &Pass::ruling);
    if (failed != evidence_.passes.end()) {
      sweep.note_failure_at_base({.code = failed->code, .message = failed->message});
    }

    options_.on_progress("other seeds and shapes");
    add(has_failed() ? Pass::skipped("seeds", "an earlier pass failed")
                     : sweep.try_seeds(options_.seeds));
    base_->share_scale();
    // After a failure too, to find a small one.
    add(compiled ? sweep.try_shapes(evidence_.bounds.shapes)
                 : Pass::skipped("shapes", "it does not compile"));
    if (compiled && evidence_.bounds.shapes > 0) sweep.shrink();
    evidence_.shapes = sweep.report();
    if (sweep.failure()) describe_failure(sweep, compiled);
    run_changed_kernels(sweep);
    record_sources(lab_.workshop->sources(), evidence_);
    if (!options_.artifact_folder.empty()) {
      write_artifacts(dumped_, outputs_dump(), options_.artifact_folder, evidence_);
    }
  }

 private:
  void add(Pass pass) { evidence_.passes.push_back(std::move(pass)); }
  bool has_failed() const { return evidence_.ruling() == Ruling::fail; }
  Path outputs_dump() const {
    return options_.artifact_folder.empty() ? Path() : lab_.dump_folder("outputs");
  }

  // All that needs no reference is still worth knowing if that fails.
  void set_up() {
    try {
      base_.emplace(lab_, problem_, configuration_);
      base_->start_compiling(kernel_);
      if (has_strict_build(problem_.device)) base_->start_compiling(kernel_.strict());
      base_->establish();
    } catch (const InputError& error) {
      reference_error_ = error.what();
      lab_.uses_reference = false;
      base_.emplace(lab_, problem_, configuration_);
      base_->establish();
    }
    for (const WorkloadBuffer& buffer : base_->workload().buffers) {
      evidence_.buffers.push_back(buffer);
    }
    if (base_->has_answers()) evidence_.expectations = base_->establish().buffers;
  }

  Pass compare_with_reference() {
    if (!base_->has_answers()) {
      return {.name = "reference",
              .ruling = Ruling::unverified,
              .completed = false,
              .code = reference_error_ ? "reference_failed" : "no_reference",
              .message =
                  reference_error_.value_or("an output has no reference and no expected values")};
    }
    Pass pass = reference_pass(*base_, kernel_, outputs_dump());
    if (!pass.outputs.empty()) dumped_ = dumped_outputs_of(base_->workload(), base_->establish());
    return pass;
  }

  void run_base_passes() {
    std::string obstacle = has_failed() ? "it does not compile" : "";
    StagePasses stages = obstacle.empty()
                             ? run_stage_passes(*base_)
                             : StagePasses{.passes = skipped_stage_passes(*base_, obstacle)};
    for (Pass& pass : stages.passes) add(std::move(pass));
    if (!stages.all_ran) obstacle = "a stage did not finish";
    const auto attempt = [&](const char* name, const std::function<Pass()>& make) {
      add(obstacle.empty() ? make() : Pass::skipped(name, obstacle));
      const Pass& pass = evidence_.passes.back();
      if (pass.ruling == Ruling::fail && pass.code == name_of(Outcome::memory_error)) {
        obstacle = "it writes outside its outputs";
      }
      if (pass.ruling == Ruling::fail && !pass.completed) obstacle = "it did not finish";
    };
    attempt("guards", [&] {
      return stages.damage ? failed_pass("guards", *stages.damage) : guards_pass(*base_, kernel_);
    });
    attempt("reference", [&] { return compare_with_reference(); });
    attempt("repeat", [&] {
      const bool compares = base_->has_answers() && evidence_.passes.back().ruling != Ruling::fail;
      Pass pass =
          repeat_pass(*base_, kernel_, compares ? Scrutiny::memory_and_values : Scrutiny::memory);
      if (pass.ruling == Ruling::pass) evidence_.is_bit_identical = pass.code != not_bit_identical;
      return pass;
    });
    if (obstacle.empty() && has_failed()) obstacle = "an earlier pass failed";
    attempt("strict", [&] { return strict_pass(*base_, kernel_); });
  }

  void describe_failure(const Sweep& sweep, bool compiled) {
    auto [fault, sizes, seed] = *sweep.failure();
    const Problem problem = sweep.shapes().problem_at(sizes, seed);
    if (compiled && (problem.shape != problem_.shape || seed != problem_.seed)) {
      Testbed testbed(lab_, problem, configuration_);
      testbed.locate(kernel_, fault);
      // The arrays that show the error are those worth keeping.
      if (fault.code == name_of(Outcome::wrong_result) && !dumped_shows_error()) {
        testbed.examine(kernel_, reporting_exam(testbed, outputs_dump()));
        dumped_ = dumped_outputs_of(testbed.workload(), testbed.establish());
      }
    }
    evidence_.failure = {
        .code = fault.code, .message = fault.message, .dimensions = problem.shape, .seed = seed};
    evidence_.failure->reproduce =
        reproducing_command(evidence_, sweep.shapes().selection_at(sizes, seed), options_);
  }

  bool dumped_shows_error() const {
    return std::ranges::find(evidence_.passes, "reference", &Pass::name)->code ==
           name_of(Outcome::wrong_result);
  }

  void run_changed_kernels(const Sweep& sweep) {
    if (has_failed() || !base_->has_answers()) {
      evidence_.controls = skipped_controls(*base_, evidence_.failure);
      return;
    }
    options_.on_progress("controls");
    lab_.usual_time = base_->examine(kernel_, {}).findings.longest_run;
    Gauntlet gauntlet(*base_, kernel_, sweep.passed_edges());
    evidence_.controls = run_controls(gauntlet);
    if (options_.mutates) {
      evidence_.mutants =
          run_mutants(gauntlet, options_.mutants, evidence_.bounds.mutants, options_.on_progress);
    }
  }

  const ProbeOptions& options_;
  const Problem& problem_;
  Configuration configuration_;
  Evidence& evidence_;
  Lab lab_;
  Specimen kernel_;
  std::optional<Testbed> base_;
  std::optional<std::string> reference_error_;
  std::vector<DumpedOutput> dumped_;
};

void probe_on(const DeviceInfo& device, Workshop& workshop, Store* store,
              const ProbeOptions& options, Evidence& evidence) {
  const Problem problem = make_problem(*evidence.recipe, options.selection, device);
  const Space space(problem.kernels, problem.scope());
  const auto [configuration, origin] =
      Picker(store).pick(problem, space, names_of(options.selection.parameters));
  evidence.adapter = {.device = device, .compiler = workshop.toolchain(device).name};
  evidence.kernel = configuration.kernel->name;
  evidence.parameters = configuration.parameters;
  evidence.origin = origin;
  evidence.dimensions = problem.shape;
  evidence.scalars = problem.scalars[0];
  if (const std::optional<Clock>& clock = evidence.recipe->clock) {
    evidence.clock = {.steps = clock->steps.integer(problem.scope()),
                      .dt = static_cast<double>(clock->dt.number(problem.scope()))};
  }
  evidence.passes.push_back(adapter_pass(*evidence.adapter, evidence.policy));
  Prober(workshop, options, problem, configuration, evidence).run();
}

}  // namespace

Evidence run(const Recipe& recipe, Store* store, const ProbeOptions& options) {
  Evidence evidence{.recipe = &recipe,
                    .policy = options.policy.value_or(recipe.probing.policy),
                    .bounds = recipe.probing.bounds,
                    .seed = options.selection.seed.value_or(recipe.seed),
                    .seeds = options.seeds};
  evidence.bounds.shapes = options.shapes.value_or(evidence.bounds.shapes);
  Workshop workshop(options.compile);
  std::optional<DeviceInfo> device;
  try {
    device = choose_device(workshop, recipe, options.selection);
  } catch (const SystemError& error) {
    evidence.passes.push_back({.name = "adapter",
                               .ruling = Ruling::unavailable,
                               .completed = false,
                               .code = "no_adapter",
                               .message = error.what()});
  }
  if (device) {
    probe_on(*device, workshop, store, options, evidence);
  } else {
    record_sources(workshop.sources(), evidence);
  }
  return evidence;
}

}  // namespace burnish::probe
