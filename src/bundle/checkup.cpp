#include "bundle/checkup.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "recipe/names.hpp"

namespace burnish::bundle {

using probe::Fault;

bool Checkup::can_be_planned() {
  try {
    return testbed_->build(specimen_).trial.verdict.outcome != Outcome::launch_error;
  } catch (const InputError&) {
    return false;
  }
}

std::optional<Fault> Checkup::quick_fault() {
  try {
    testbed_->establish();
  } catch (const InputError& error) {
    return Fault{.message = formatted("it cannot be checked: {}", error.what())};
  }
  return probe::fault_in(testbed_->examine(specimen_, testbed_->full_exam()).verdict);
}

// Of the buffers that a launch is given, and for which the recipe states none.
Checkup::Alignments Checkup::alignments_at(std::size_t alignment) const {
  Alignments alignments;
  for (const WorkloadBuffer& buffer : testbed_->workload().buffers) {
    const BufferSpec& spec = find_buffer(*testbed_->problem().recipe, buffer.name)->spec;
    if (!spec.fixed && !spec.align) {
      alignments[spec.name] = std::max(alignment, size_of(buffer.type));
    }
  }
  return alignments;
}

std::optional<Fault> Checkup::fault_with(const Placement& placement) {
  const Exam exam{.scrutiny = Scrutiny::memory_and_values};
  return probe::fault_in(testbed_->examine(specimen_, exam, placement).verdict);
}

// Together, and alone: a kernel may align one pointer and count on the others having moved with it.
std::optional<Fault> Checkup::fault_with_alignments(const Alignments& alignments,
                                                    Thoroughness thoroughness) {
  if (auto fault = fault_with({.alignments = alignments})) return fault;
  std::uint64_t turn = testbed_->problem().seed;  // Each ragged shape has the next seed.
  for (const auto& alone : alignments) {
    const bool is_wanted =
        thoroughness == Thoroughness::each_buffer_alone || turn++ % alignments.size() == 0;
    if (!is_wanted || alignments.size() == 1) continue;
    if (auto fault = fault_with({.alignments = {alone}})) return fault;
  }
  if (testbed_->problem().device.has_guard_pages &&
      fault_with({.kind = Placement::Kind::near_end, .alignments = alignments})) {
    return Fault{.message = "it reads past the end of a buffer"};
  }
  return std::nullopt;
}

std::optional<Fault> Checkup::fault(Thoroughness thoroughness) {
  if (auto fault = quick_fault()) return fault;
  const DeviceInfo& device = testbed_->problem().device;
  if (device.has_guard_pages && fault_with({.kind = Placement::Kind::against_start})) {
    return Fault{.message = "it reads before the start of a buffer"};
  }
  for (std::size_t alignment = std::max<std::size_t>(nominee_->alignment, device.min_alignment);;) {
    const Alignments tried = alignments_at(alignment);
    std::optional<Fault> fault = fault_with_alignments(tried, thoroughness);
    // This device's own least alignment says nothing about another's.
    const bool is_least = std::cmp_equal(alignment, device.min_alignment);
    if (!fault && !(is_least && nominee_->configuration.kernel->is_portable)) {
      nominee_->alignment = alignment;
    }
    while (alignment <= usual_alignment && alignments_at(alignment) == tried) alignment *= 2;
    if (!fault || alignment > usual_alignment) return fault;
  }
}

std::optional<Fault> Checkup::fault_when(probe::Alteration alteration) {
  alteration.shipped = nominee_->configuration;
  probe::Specimen altered(std::move(alteration));
  try {
    return probe::fault_in(testbed_->examine(altered, testbed_->full_exam()).verdict);
  } catch (const InputError& error) {
    return Fault{.message = error.what()};
  }
}

void Checkup::try_other_cores() {
  const Problem& problem = testbed_->problem();
  const bool is_cpu = problem.device.id.backend == Backend::cpu;
  if (!is_cpu && !nominee_->configuration.kernel->names_in_use.contains("device.cores")) return;

  // Says whether it passes with so many, or is not offered for them anyway.
  const auto try_with = [&](std::int64_t cores, const std::string& limit) {
    DeviceInfo device = problem.device;
    device.cores = cores;
    if (is_cpu) device.max_threads = cores;
    if (nominee_->limits.contains(limit)) return false;
    if (!meets_constraints(nominee_->configuration, problem.scope_on(device))) return true;
    const std::optional<Fault> fault = fault_when({.planned_for = device});
    if (fault) {
      nominee_->limits[limit] = formatted("with {}, {}", counted(cores, "core"), fault->message);
    }
    return !fault;
  };
  const std::int64_t cores = problem.device.cores;
  if (cores > 1) try_with(1, formatted("device.cores >= {}", cores));
  if (try_with(cores + 1, formatted("device.cores <= {}", cores))) {
    try_with(std::max<std::int64_t>(2 * cores + 1, 65), formatted("device.cores <= {}", cores + 1));
  }

  // OpenMP may give fewer than were asked for, as it does inside another parallel region.
  if (!is_cpu || nominee_->needs_all_threads) return;
  DeviceInfo device = problem.device;
  device.cores = device.max_threads = std::max<std::int64_t>(cores, 2);
  const auto to_one_thread = [](Program& program) {
    for (ProgramStage& stage : program.stages) stage.spec.threads = Expression("1", {});
  };
  nominee_->needs_all_threads =
      fault_when({.rearrange = to_one_thread, .planned_for = device}).has_value();
}

}  // namespace burnish::bundle
