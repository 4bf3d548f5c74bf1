#include "probe/testbed.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "probe/strict.hpp"

namespace burnish::probe {
namespace {

using Kind = Placement::Kind;

constexpr std::string_view past_end = "read_past_end";
constexpr std::string_view before_start = "read_before_start";

Fault stray_read(std::string_view code, std::string_view buffer) {
  return {.code = std::string(code),
          .message = formatted("read {} of {}",
                               code == past_end ? "past the end" : "before the start", buffer)};
}

std::string shared_alternatives_of(const Problem& problem) {
  std::string text;
  for (std::size_t at = 0; at < problem.recipe->choices.size(); ++at) {
    if (problem.recipe->choices[at].is_shared) text += problem.shape[at].value.repr() + ",";
  }
  return text;
}

std::map<std::string, double> noise_for(const Lab& lab, const Problem& problem) {
  const auto found = lab.rounding_noise.find(shared_alternatives_of(problem));
  return found == lab.rounding_noise.end() ? std::map<std::string, double>() : found->second;
}

}  // namespace

void Lab::learn_scale(const Problem& problem) {
  const auto derives_tolerance = [](const Buffer& buffer) {
    return PlannedBuffer{.access = buffer.spec.access}.is_output() && !buffer.contents.tolerance;
  };
  if (std::ranges::none_of(problem.recipe->buffers, derives_tolerance) ||
      !rounding_noise.try_emplace(shared_alternatives_of(problem)).second) {
    return;
  }
  try {
    Testbed(*this, problem, {}).share_scale();
  } catch (const InputError&) {
    return;  // Those sizes do not suit these alternatives, so each shape goes by its own results.
  }
}

Path Lab::dump_folder(std::string_view name) const {
  return workshop->supervisor().janitor().folder() / "dumps" / name;
}

std::optional<Fault> fault_in(const Verdict& verdict) {
  if (verdict.is_ok()) return std::nullopt;
  return Fault{.code = name_of(verdict.outcome), .message = verdict.message};
}

bool ran_to_end(const Verdict& verdict) {
  return verdict.is_ok() || verdict.outcome == Outcome::wrong_result ||
         verdict.outcome == Outcome::memory_error;
}

Testbed::Testbed(Lab& lab, Problem problem, Configuration configuration)
    : lab_(&lab),
      problem_(std::move(problem)),
      configuration_(std::move(configuration)),
      workload_(make_workload(problem_)),
      scopes_(scopes_of(problem_, workload_, problem_.device)),
      drafter_(lab.workshop->drafter_for(problem_, problem_.device)),
      stand_ins_(lab.trusts_default && !problem_.recipe->reference
                     ? std::optional(Space(problem_.kernels, problem_.scope()))
                     : std::nullopt),
      oracle_(*lab.workshop, problem_, workload_,
              {.stand_ins = stand_ins_ ? &*stand_ins_ : nullptr,
               .uses_reference = lab.uses_reference,
               .is_lenient = true,
               .least_absolutes = noise_for(lab, problem_),
               .timeout = lab.timeout}) {
  oracle_.start_compiling();
}

void Testbed::share_scale() {
  for (std::size_t at = 0; at < workload_.buffers.size(); ++at) {
    const WorkloadBuffer& buffer = workload_.buffers[at];
    const Expectation& expectation = establish().buffers[at];
    const double noise = 32 * traits_of(buffer.type).epsilon * expectation.peak;
    lab_->rounding_noise[shared_alternatives_of(problem_)][buffer.name] =
        std::min(expectation.tolerance.absolute, noise);
  }
}

void Testbed::start_compiling(Specimen& specimen) {
  specimen.build(drafter_, configuration_, lab_->workshop->compilers());
}

Build::Result Testbed::build(Specimen& specimen) {
  const Build& build = specimen.build(drafter_, configuration_, lab_->workshop->compilers());
  build.wait(lab_->workshop->supervisor());
  if (const auto& other = specimen.alteration().planned_for) {
    return build.finish(scopes_of(problem_, workload_, *other), *other);
  }
  return build.finish(scopes_, problem_.device);
}

Exam Testbed::full_exam() const {
  return {.runs = {{.input_set = 0, .poison = Poison::invalid},
                   {.input_set = 1, .poison = Poison::low},
                   {.input_set = 0, .poison = Poison::high},
                   {.input_set = 0, .poison = Poison::invalid, .prepares = false}},
          .scrutiny = has_answers() ? Scrutiny::memory_and_values : Scrutiny::memory};
}

Runner& Testbed::runner_for(const Placement& placement) {
  const RunnerOptions options{.timeout = lab_->timeout, .placement = placement, .screens = false};
  return runners_.try_emplace(placement, *lab_->workshop, problem_.device, oracle_, options)
      .first->second;
}

Verdict Testbed::run_trial(Specimen& specimen) {
  auto [trial, candidate] = build(specimen);
  if (candidate) runner_for({}).measure(trial, *candidate, std::nullopt);
  return trial.verdict;
}

Measurement Testbed::examine(Specimen& specimen, Exam exam, const Placement& placement) {
  const auto [trial, candidate] = build(specimen);
  if (!candidate) return {.verdict = trial.verdict};
  exam.spoiled = specimen.alteration().spoiled;
  return runner_for(placement).examine(trial, *candidate, exam, lab_->usual_time);
}

bool Testbed::runs_with(Specimen& specimen, const Placement& placement) {
  return examine(specimen, {.runs = {{.input_set = 0}, {.input_set = 1}}}, placement)
      .verdict.is_ok();
}

Kind Testbed::closest_to_end() const {
  return lab_->needs_alignment ? Kind::near_end : Kind::against_end;
}

std::optional<Fault> Testbed::find_stray_read(Specimen& specimen) {
  if (!problem_.device.has_guard_pages) return std::nullopt;
  if (!runs_with(specimen, {.kind = Kind::against_start})) {
    return stray_read(before_start, "a buffer");
  }
  if (runs_with(specimen, {.kind = closest_to_end()})) return std::nullopt;
  // Ending exactly at a page costs a buffer the alignment that the recipe promises. A kernel that
  // fails for that alone is within its rights.
  if (!lab_->needs_alignment && !runs_with(specimen, {.kind = Kind::misaligned})) {
    lab_->needs_alignment = true;
    if (runs_with(specimen, {.kind = closest_to_end()})) return std::nullopt;
  }
  return stray_read(past_end, "a buffer");
}

void Testbed::locate(Specimen& specimen, Fault& stray) {
  if (stray.code != past_end && stray.code != before_start) return;
  const Kind kind = stray.code == past_end ? closest_to_end() : Kind::against_start;
  for (const BufferSpec& buffer : draft().program.buffers) {
    const Placement placement{.kind = kind, .only = buffer.name};
    if (runs_with(specimen, placement)) continue;
    stray = stray_read(stray.code, formatted("'{}'", buffer.name));
    return;
  }
}

bool Testbed::can_be_strict(Specimen& specimen) {
  return has_strict_build(problem_.device) && build(specimen.strict()).candidate;
}

std::optional<Fault> Testbed::find_inner_fault(Specimen& specimen) {
  if (!can_be_strict(specimen)) return std::nullopt;
  Exam exam;
  if (problem_.device.id.backend == Backend::opencl) exam.scrutiny = full_exam().scrutiny;
  Verdict verdict = examine(specimen.strict(), exam).verdict;
  // A failed bounds check fails again in a fresh worker. A driver's own rare crash does not.
  if (verdict.outcome == Outcome::crash) verdict = examine(specimen.strict(), exam).verdict;
  if (verdict.outcome == Outcome::crash) {
    return Fault{.code = "index_out_of_bounds",
                 .message = "it indexes one of its own arrays out of bounds"};
  }
  // The checks may cost it too many registers or too much time, which says nothing of the kernel.
  if (verdict.is_ok() || !ran_to_end(verdict)) return std::nullopt;
  return Fault{.code = "race",
               .message = "with its work-items in another order, " + verdict.message};
}

std::optional<Fault> Testbed::find_fault(Specimen& specimen) {
  if (auto fault = fault_in(examine(specimen, full_exam()).verdict)) return fault;
  if (auto fault = find_stray_read(specimen)) return fault;
  return find_inner_fault(specimen);
}

}  // namespace burnish::probe
