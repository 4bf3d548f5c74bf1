#include "measure/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/random.hpp"

namespace burnish {
namespace {

// The median of the nonzero magnitudes, from a sample. Unlike the peak, outliers do not move it.
double typical_magnitude(const PlannedBuffer& buffer, const std::byte* expected) {
  constexpr std::size_t sample_size = 16384;
  const std::size_t count = buffer.layout.count();
  Random random(count);
  std::vector<double> magnitudes;
  for (std::size_t taken = 0; taken < std::min(count, sample_size); ++taken) {
    const std::size_t offset =
        buffer.layout.offset_of(count <= sample_size ? taken : random.below(count));
    const auto value =
        static_cast<double>(decode(buffer.type, expected + offset * size_of(buffer.type)));
    if (value != 0 && std::isfinite(value)) magnitudes.push_back(std::abs(value));
  }
  if (magnitudes.empty()) return 0;
  const auto middle = magnitudes.begin() + std::ssize(magnitudes) / 2;
  std::ranges::nth_element(magnitudes, middle);
  return *middle;
}

// Reordering a sum of n terms moves it by about sqrt(n) roundings. The sizes of the buffers give
// n for a reduction; for a product or a stencil, where they do not, the floor covers it.
double relative_bound(const Workload& workload, const PlannedBuffer& output) {
  std::size_t terms = 1;
  for (const WorkloadBuffer& buffer : workload.buffers) {
    if (buffer.is_input()) terms = std::max(terms, buffer.layout.count() / output.layout.count());
  }
  const double roundings = std::max(512.0, 2 * std::sqrt(static_cast<double>(terms)));
  const double epsilon = traits_of(output.type).epsilon;
  if (size_of(output.type) > 2) return roundings * epsilon;
  return 2 * epsilon + roundings * traits_of(ElementType::f32).epsilon;  // Summed in f32.
}

Expectation expectation_for(const Workload& workload, const Fixture& fixture, std::size_t index) {
  const WorkloadBuffer& buffer = workload.buffers[index];
  double peak = 0;
  double typical = 0;
  double narrowest = HUGE_VAL;
  for (std::size_t set = 0; set < input_set_count; ++set) {
    const std::byte* expected = fixture.expected(set, index).data();
    typical = std::max(typical, typical_magnitude(buffer, expected));
    for_each_block(buffer.layout, [&](std::size_t offset, std::size_t length) {
      const BlockScale block =
          scale_of(buffer.type, expected + offset * size_of(buffer.type), length);
      peak = std::max(peak, block.peak);
      narrowest = std::min(narrowest, widest_absolute_for(buffer.type, block));
    });
  }
  Tolerance tolerance;
  if (buffer.tolerance) {
    tolerance = {.absolute = buffer.tolerance->absolute,
                 .relative = buffer.tolerance->relative,
                 .narrowest_absolute = buffer.tolerance->absolute};
  } else if (is_float(buffer.type)) {
    tolerance.relative = relative_bound(workload, buffer);
    tolerance.absolute = tolerance.relative * (typical > 0 ? typical : peak);
    tolerance.narrowest_absolute = std::min(tolerance.absolute, narrowest);
  }
  return {.tolerance = tolerance, .peak = peak};
}

}  // namespace

std::vector<Expectation> derive_expectations(const Workload& workload, const Fixture& fixture) {
  std::vector<Expectation> expectations(workload.buffers.size());
  for (std::size_t index = 0; index < workload.buffers.size(); ++index) {
    const WorkloadBuffer& buffer = workload.buffers[index];
    if (!buffer.is_output()) continue;
    const auto& [tolerance, peak] = expectations[index] = expectation_for(workload, fixture, index);
    // Where zeros are the answer, no tolerance is to blame.
    if (buffer.tolerance && peak > 0 && peak <= tolerance.absolute + tolerance.relative * peak) {
      throw InputError(
          buffer.tolerance->where,
          formatted("this tolerance would pass an all-zero '{}', whose largest expected "
                    "magnitude is {:.3g}; lower it, or leave it out to have one derived",
                    buffer.name, peak));
    }
  }
  return expectations;
}

}  // namespace burnish
