#include "probe/sweep.hpp"

#include "core/format.hpp"
#include "probe/passes.hpp"

namespace burnish::probe {

Sweep::Sweep(Testbed& base, Specimen& kernel, const Selection& selection)
    : base_(&base), kernel_(&kernel), shapes_(selection, base.problem(), base.configuration()) {
  report_.held = shapes_.held();
  for (const Stage& stage : base.configuration().kernel->stages) {
    idle_stages_.push_back(stage.spec.name);
  }
  note_stages(base);
}

void Sweep::note_stages(Testbed& testbed) {
  if (idle_stages_.empty()) return;
  for (const ProgramStage& stage : testbed.draft().program.stages) {
    std::erase(idle_stages_, stage.spec.name);
  }
}

void Sweep::note_failure_at_base(Fault fault) {
  if (!failure_) {
    failure_ = {
        .fault = std::move(fault), .sizes = shapes_.base_sizes(), .seed = base_->problem().seed};
  }
}

bool Sweep::fails_at(const Sizes& sizes, std::uint64_t seed) {
  base_->lab().learn_scale(shapes_.given_problem_like(sizes));
  Testbed testbed(base_->lab(), shapes_.problem_at(sizes, seed), base_->configuration());
  testbed.establish();
  std::optional<Fault> fault;
  try {
    fault = testbed.find_fault(*kernel_);
    note_stages(testbed);
  } catch (const InputError& error) {  // In one of the kernel's own expressions.
    fault = {.code = name_of(Outcome::launch_error), .message = error.what()};
  }
  if (fault) failure_ = {.fault = std::move(*fault), .sizes = sizes, .seed = seed};
  return fault.has_value();
}

Pass Sweep::try_seeds(std::uint64_t count) {
  Pass pass = pass_from("seeds", {});
  if (!base_->workload().second_set_differs) {
    pass.code = "not_applicable";
    pass.message = "no input is random";
    return pass;
  }
  for (std::uint64_t done = 1; done < count; ++done) {
    const std::uint64_t seed = base_->problem().seed + done;
    Testbed testbed(base_->lab(), shapes_.problem_at(shapes_.base_sizes(), seed),
                    base_->configuration());
    const Measurement measurement = testbed.examine(*kernel_, testbed.full_exam());
    if (auto fault = fault_in(measurement.verdict)) {
      failure_ = {.fault = *fault, .sizes = shapes_.base_sizes(), .seed = seed};
      fault->message = formatted("with seed {}, {}", seed, fault->message);
      return failed_pass("seeds", *fault);
    }
  }
  pass.message = counted(count, "seed");
  return pass;
}

Pass Sweep::try_shapes(std::size_t most) {
  std::uint64_t seed = base_->problem().seed + first_edge_seed;
  for (const Sizes& sizes : shapes_.choose(most)) {
    Problem problem = shapes_.problem_at(sizes, ++seed);
    const std::string label = format_assignments(problem.shape);
    try {
      const bool fails = fails_at(sizes, seed);
      report_.tried.push_back(problem.shape);
      if (fails) {
        return failed_pass("shapes",
                           {.code = failure_->fault.code,
                            .message = formatted("at {}, {}", label, failure_->fault.message)});
      }
      passed_edges_.push_back(std::move(problem));
    } catch (const InputError& error) {
      report_.skipped.push_back(formatted("{}: {}", label, error.what()));
    }
  }
  Pass pass = pass_from("shapes", {});
  pass.message = counted(report_.tried.size(), "other shape");
  if (report_.tried.empty()) pass.code = "not_applicable";
  if (!idle_stages_.empty()) pass.message += "; these stages never ran: " + joined(idle_stages_);
  if (report_.skipped.empty()) return pass;
  pass.code = "some_skipped";
  pass.message += formatted("; {} more could not be checked, such as {}", report_.skipped.size(),
                            report_.skipped.front());
  return pass;
}

// One dimension at a time, to the smallest size that still fails.
void Sweep::shrink() {
  if (!failure_) return;
  int attempts_left = 200;
  for (std::size_t axis = 0; axis < failure_->sizes.size(); ++axis) {
    for (const Sizes& smaller : shapes_.smaller_than(failure_->sizes, axis)) {
      if (--attempts_left < 0) return;
      try {
        if (fails_at(smaller, failure_->seed)) break;
      } catch (const InputError&) {
        continue;
      }
    }
  }
}

}  // namespace burnish::probe
