#include "probe/passes.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace burnish::probe {

Pass failed_pass(std::string name, const Fault& fault) {
  const std::optional<Outcome> outcome = find_outcome(fault.code);
  return {.name = std::move(name),
          .ruling = Ruling::fail,
          .completed = !outcome || ran_to_end({.outcome = *outcome}),
          .code = fault.code,
          .message = fault.message,
          .expected = "ok",
          .observed = fault.code};
}

Pass pass_from(std::string name, const Measurement& measurement) {
  const std::optional<Fault> fault = fault_in(measurement.verdict);
  Pass pass = fault ? failed_pass(std::move(name), *fault)
                    : Pass{.name = std::move(name), .expected = "ok", .observed = "ok"};
  pass.outputs = measurement.findings.outputs;
  if (pass.outputs.empty()) return pass;
  const auto badness = [](const OutputReport& output) {
    return std::pair(output.wrong_elements > 0, output.worst.error());
  };
  const OutputReport& output = *std::ranges::max_element(pass.outputs, {}, badness);
  pass.expected = output.worst.expected;
  pass.observed = output.worst.observed;
  pass.error = output.worst.error();
  if (fault) return pass;
  pass.message = output.worst.error() == 0
                     ? "every element is equal"
                     : formatted("the largest error is {:.2g}, at {}{}, where {:.2g} is allowed",
                                 output.worst.error(), output.name, output.worst.position,
                                 output.worst.allowed);
  return pass;
}

Exam reporting_exam(const Testbed& testbed, const Path& dump_folder) {
  Exam exam = testbed.full_exam();
  exam.listed_elements = testbed.lab().listed_elements;
  exam.dump_folder = dump_folder;
  for (const WorkloadBuffer& buffer : testbed.workload().buffers) {
    if (buffer.is_output() && !dump_folder.empty()) exam.dumped.push_back(buffer.name);
  }
  return exam;
}

Pass adapter_pass(const Adapter& adapter, AdapterPolicy policy) {
  const std::string kind = adapter.is_hardware() ? "hardware" : "software";
  Pass pass{.name = "adapter",
            .message = formatted("{} is {}", adapter.device.name, kind),
            .expected = policy == AdapterPolicy::hardware_required ? "hardware" : "any",
            .observed = kind};
  if (adapter.is_hardware() || policy == AdapterPolicy::any) return pass;
  if (policy == AdapterPolicy::hardware_preferred) {
    pass.code = "software_fallback";
    pass.message += ": hardware is preferred, and this says little of a GPU";
    return pass;
  }
  pass.ruling = Ruling::unverified;
  pass.code = "software_adapter";
  pass.message += ", and the policy requires hardware; --adapter-policy any accepts it";
  return pass;
}

Pass compile_pass(Testbed& base, Specimen& kernel) {
  const Trial trial = base.build(kernel).trial;
  // A launch that the device refuses is its stage's failure.
  const bool compiled = trial.is_ok() || trial.verdict.outcome == Outcome::launch_error;
  Pass pass = pass_from("compile", {.verdict = compiled ? Verdict() : trial.verdict});
  if (trial.verdict.outcome == Outcome::compile_error) pass.error = trial.compile_log;
  return pass;
}

Pass guards_pass(Testbed& base, Specimen& kernel) {
  Exam exam = base.full_exam();
  exam.scrutiny = Scrutiny::memory;
  std::optional<Fault> fault = fault_in(base.examine(kernel, exam).verdict);
  if (!fault) fault = base.find_stray_read(kernel);
  if (fault) {
    base.locate(kernel, *fault);
    return failed_pass("guards", *fault);
  }
  Pass pass = pass_from("guards", {});
  pass.message = "nothing is written or read outside the buffers";
  if (!base.problem().device.has_guard_pages) {
    pass.code = "no_guard_pages";
    pass.message =
        "nothing is written outside the buffers; this device cannot show every stray read";
  }
  return pass;
}

Pass reference_pass(Testbed& base, Specimen& kernel, const Path& dump_folder) {
  const Measurement measurement = base.examine(kernel, reporting_exam(base, dump_folder));
  Pass pass = pass_from("reference", measurement);
  if (pass.ruling != Ruling::pass) return pass;
  const std::vector<Expectation>& expectations = base.establish().buffers;
  if (std::ranges::max(expectations, {}, &Expectation::peak).peak == 0) {
    pass.ruling = Ruling::unverified;
    pass.code = "weak_check";
  }
  for (const Expectation& expectation : expectations) {
    if (!expectation.caveat.empty()) pass.message += "; " + expectation.caveat;
    if (expectation.objection.empty()) continue;
    pass.ruling = Ruling::unverified;
    pass.code = "weak_check";
    pass.message = expectation.objection;
    break;
  }
  return pass;
}

Pass repeat_pass(Testbed& base, Specimen& kernel, Scrutiny scrutiny) {
  constexpr std::size_t repeats = 5;
  const Measurement measurement = base.examine(
      kernel, {.runs = std::vector<ExamRun>(repeats), .scrutiny = scrutiny, .takes_digests = true});
  Pass pass = pass_from("repeat", measurement);
  if (pass.ruling != Ruling::pass) return pass;
  const std::vector<Digest>& digests = measurement.findings.digests;
  const std::size_t distinct = std::set(digests.begin(), digests.end()).size();
  pass.expected = 1.0;
  pass.observed = static_cast<double>(distinct);
  pass.message = formatted("{} runs are bit-identical", repeats);
  if (distinct == 1) return pass;
  pass.code = not_bit_identical;
  pass.message = formatted("{} runs gave {} different results{}", repeats, distinct,
                           scrutiny == Scrutiny::memory ? "" : ", all within the tolerance");
  return pass;
}

Pass strict_pass(Testbed& base, Specimen& kernel) {
  if (const auto fault = base.find_inner_fault(kernel)) return failed_pass("strict", *fault);
  Pass pass = pass_from("strict", {});
  pass.message = "no checked index is out of bounds";
  if (base.can_be_strict(kernel)) return pass;
  pass.code = "not_applicable";
  pass.message = "this source or device has no strict build";
  return pass;
}

}  // namespace burnish::probe
