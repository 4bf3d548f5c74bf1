#include "measure/reference.hpp"

#include <cmath>
#include <cstring>

#include "core/format.hpp"
#include "measure/inputs.hpp"
#include "measure/inspector.hpp"

namespace burnish {
namespace {

// Whether the outputs could owe anything to the first poison.
bool may_hold_poison(const PlannedBuffer& buffer, const std::byte* contents) {
  if (!is_float(buffer.type)) return true;  // Arithmetic on an integer leaves no trace.
  std::size_t finite = 0;
  for_each_block(buffer.layout, [&](std::size_t offset, std::size_t length) {
    finite += scale_of(buffer.type, contents + offset * size_of(buffer.type), length).finite;
  });
  return finite < buffer.layout.count();
}

class ReferenceRun {
 public:
  ReferenceRun(const Workload& workload, const Fixture& fixture, const Reference& reference,
               Device& device, const Pulse& pulse)
      : workload_(workload),
        reference_(reference),
        rig_(device, workload, fixture),
        inspector_(rig_, {}, {}),
        loaded_(rig_, reference.candidate, reference.deadlines, pulse) {}

  Seconds record(std::size_t input_set) {
    const Seconds time = run(input_set, Poison::invalid);
    bool is_suspect = false;
    for_each_output(
        input_set, [&](const WorkloadBuffer& buffer, const std::byte* got, std::byte* expected) {
          const std::size_t size = size_of(buffer.type);
          for_each_block(buffer.layout, [&](std::size_t offset, std::size_t length) {
            std::memcpy(expected + offset * size, got + offset * size, length * size);
          });
          is_suspect = is_suspect || (input_set == 0 && may_hold_poison(buffer, expected));
        });
    if (is_suspect) require_independent_of_poison();
    return time;
  }

 private:
  Seconds run(std::size_t input_set, Poison poison) {
    rig_.load_inputs(input_set);
    rig_.poison_outputs(poison, std::vector<Expectation>(workload_.buffers.size()));
    const Seconds time = loaded_.prepare_and_run(poison);
    const Verdict verdict = inspector_.inspect(loaded_.scratch(), Scrutiny::memory);
    if (!verdict.is_ok()) {
      throw InputError(reference_.where, reference_.label + " " + verdict.message);
    }
    return time;
  }

  template <class Visit>
  void for_each_output(std::size_t input_set, Visit visit) {
    for (std::size_t index = 0; index < workload_.buffers.size(); ++index) {
      const WorkloadBuffer& buffer = workload_.buffers[index];
      if (!buffer.is_output() || buffer.expected) continue;
      visit(buffer, rig_.buffers()[index].view(staging_).data.data(),
            rig_.fixture().expected(input_set, index).data());
    }
  }

  // A true NaN, or an integer that happens to equal the poison, comes out the same under another.
  void require_independent_of_poison() {
    run(0, Poison::low);
    for_each_output(0, [&](const WorkloadBuffer& buffer, const std::byte* got,
                           const std::byte* expected) {
      const double any_finite = is_float(buffer.type) ? HUGE_VAL : 0;
      const Mismatch mismatch = compare(buffer, got, expected, Tolerance::stated(any_finite, 0));
      if (mismatch.count == 0) return;
      throw InputError(
          reference_.where,
          formatted(
              "{} leaves poison in {} of '{}', first at {}: it does not write them, or reads them "
              "first. Outputs start from poison unless they have 'clear' or are readwrite",
              reference_.label, counted(mismatch.count, "element"), buffer.name,
              buffer.layout.format_position(mismatch.first)));
    });
  }

  const Workload& workload_;
  const Reference& reference_;
  Rig rig_;
  Inspector inspector_;
  LoadedCandidate loaded_;
  std::vector<std::byte> staging_;
};

}  // namespace

Baseline establish_baseline(const Workload& workload, const Fixture& fixture,
                            const std::optional<Reference>& reference, Device* device,
                            const Pulse& pulse) {
  const std::size_t distinct_sets = workload.second_set_differs ? input_set_count : 1;
  for (std::size_t index = 0; index < workload.buffers.size(); ++index) {
    const WorkloadBuffer& buffer = workload.buffers[index];
    for (std::size_t set = 0; set < distinct_sets && buffer.layout.has_gaps(); ++set) {
      fill_elements(fixture.expected(set, index), guard_value(buffer, index));
    }
    if (buffer.expected) write_known_answer(workload, buffer, fixture.expected(0, index));
  }
  Baseline baseline;
  if (reference) {
    try {
      ReferenceRun run(workload, fixture, *reference, *device, pulse);
      for (std::size_t set = 0; set < distinct_sets; ++set) {
        baseline.reference_time = run.record(set);
      }
    } catch (const DeviceError& error) {
      throw InputError(reference->where,
                       formatted("{} failed: {}", reference->label, error.what()));
    }
  }
  baseline.buffers = reference || !workload.needs_reference()
                         ? derive_expectations(workload, fixture)
                         : std::vector<Expectation>(workload.buffers.size());
  return baseline;
}

}  // namespace burnish
