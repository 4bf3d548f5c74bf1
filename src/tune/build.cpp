#include "tune/build.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "plan/resolve.hpp"

namespace burnish {

Build::Build(std::string kernel, Draft draft, CompilePool& compilers)
    : kernel_(std::move(kernel)), draft_(std::move(draft)) {
  for (Unit& unit : std::exchange(draft_.units, {})) {
    if (!draft_.refusal) jobs_.push_back(compilers.submit(std::move(unit)));
  }
}

bool Build::is_ready() const {
  return std::ranges::all_of(jobs_, [](const auto& job) { return job->result.has_value(); });
}

Program Build::program() const {
  Program program = draft_.program;
  for (const auto& job : jobs_) program.binaries.push_back(job->result->binary);
  return program;
}

std::optional<std::string> Build::compile_error() const {
  for (const auto& job : jobs_) {
    if (!job->result->binary) return printable(first_error(job->result->log), 400);
  }
  return std::nullopt;
}

Build::Result Build::finish(const PerInputSet<Scope>& scopes, const DeviceInfo& device) const {
  Trial trial{.kernel = kernel_, .parameters = draft_.program.parameters, .digest = draft_.digest};
  if (draft_.refusal) {
    trial.verdict = {.outcome = Outcome::launch_error, .message = *draft_.refusal};
  }
  for (const auto& job : jobs_) {
    const Compiled& compiled = *job->result;
    trial.compile_log += (trial.compile_log.empty() ? "" : "\n") + compiled.log;
    trial.compile_time += compiled.time;
    if (!compiled.binary && trial.is_ok()) {
      trial.verdict = {.outcome = compiled.timed_out ? Outcome::timeout : Outcome::compile_error,
                       .message = *compile_error()};
      if (compiled.timed_out) {
        trial.verdict.message = replaced(trial.verdict.message, "error: ", "");
      }
    }
  }
  if (!trial.is_ok()) return {.trial = std::move(trial)};

  const Program program = this->program();
  Candidate candidate;
  for (const auto& binary : program.binaries) {
    candidate.binaries.push_back(binary->code);
    for (const Entry& entry : binary->entries) {
      trial.resources.registers = std::max(trial.resources.registers, entry.registers);
    }
  }
  if (draft_.hosted) {
    candidate.hosted =
        std::make_shared<Hosted>(Hosted{.kernel = *draft_.hosted,
                                        .program = program,
                                        .names = {scopes[0].entries(), scopes[1].entries()}});
  }
  try {
    for (std::size_t set = 0; set < input_set_count; ++set) {
      candidate.plans.at(set) = resolve(program, scopes.at(set), device);
    }
  } catch (const DeviceError& error) {
    trial.verdict = {.outcome = Outcome::launch_error, .message = error.what()};
    return {.trial = std::move(trial)};
  }
  return {.trial = std::move(trial), .candidate = std::move(candidate)};
}

PerInputSet<Scope> scopes_of(const Problem& problem, const Workload& workload,
                             const DeviceInfo& device) {
  return {problem.scope_on(device, 0),
          problem.scope_on(device, workload.second_set_differs ? 1 : 0)};
}

}  // namespace burnish
