#include "measure/workload.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/overloaded.hpp"
#include "device/host.hpp"
#include "measure/fixture.hpp"
#include "plan/resolve.hpp"
#include "recipe/arrays.hpp"

namespace burnish {
namespace {

RandomFill random_fill(ElementType type, const std::optional<Interval>& range, const Scope& scope) {
  const ElementTraits& traits = traits_of(type);
  if (!range) {
    if (traits.is_float) return {.low = -1, .high = 1};
    // Small enough that sums and products of them do not overflow.
    return {.low = std::max<Exact>(traits.lowest, -1024),
            .high = std::min<Exact>(traits.highest + 1, 1024)};
  }
  const RandomFill fill{.low = range->low.number(scope), .high = range->high.number(scope)};
  const Exact last = traits.is_float ? fill.high : fill.high - 1;
  if (!(fill.low < fill.high) || !std::isfinite(fill.high - fill.low) || !encode(type, fill.low) ||
      !encode(type, last)) {
    range->low.fail(formatted("a range is [low, high) with low < high, and {} must hold its values",
                              name_of(type)));
  }
  return fill;
}

void require_room(const Workload& workload, const DeviceInfo& device) {
  const auto largest = std::ranges::max_element(workload.buffers, {}, &WorkloadBuffer::bytes);
  std::uint64_t total = 0;
  for (const WorkloadBuffer& buffer : workload.buffers) {
    total += std::min(buffer.bytes(), 1UL << 55);
  }
  const auto require = [&](std::string_view what, std::uint64_t bytes, std::string_view where,
                           std::int64_t limit) {
    if (std::cmp_less_equal(bytes, limit)) return;
    throw InputError(largest->where, formatted("buffer '{}' is too large: {} {}, and {} {}",
                                               largest->name, what, format_bytes(bytes), where,
                                               format_bytes(static_cast<std::uint64_t>(limit))));
  };
  require("the buffers take", total, "the device's memory is", device.memory_bytes);
  require("it takes", largest->bytes(), "the device allocates at most", device.max_allocation);
  require("with their expected values the buffers take", Fixture::bytes_for(workload) + total,
          "this machine's memory is", usable_memory());
}

void add_file(Hasher& hasher, const DataFile& file) {
  hasher.add(file.path.extension().string(), digest_of(MappedFile(file.path).contents()));
}

}  // namespace

bool Workload::needs_reference() const {
  return std::ranges::any_of(
      buffers, [](const WorkloadBuffer& buffer) { return buffer.is_output() && !buffer.expected; });
}

bool Workload::has_fresh_inputs() const {
  return second_set_differs && std::ranges::none_of(buffers, [](const WorkloadBuffer& buffer) {
           const auto* fill = std::get_if<Expression>(&buffer.source);
           return std::holds_alternative<DataFile>(buffer.source) ||
                  (fill != nullptr && fill->mentions("i"));
         });
}

bool is_accepted(const WorkloadBuffer& buffer, std::string_view got, std::string_view want) {
  const PlannedBuffer dense{.type = buffer.type, .layout = Layout::row_major(buffer.layout.shape)};
  const auto view = [&](std::string_view elements) {
    return array_of(dense, reinterpret_cast<std::uintptr_t>(elements.data()), {});
  };
  return buffer.comparison->function(view(got), view(want));
}

Workload make_workload(const Problem& problem) {
  const Scope scope = problem.scope();
  Workload workload{.seed = problem.seed, .names = scope.entries()};
  for (const auto& [spec, contents] : problem.recipe->buffers) {
    if (spec.access == Access::scratch) continue;
    const auto planned = resolve_buffer(spec, scope);
    if (!planned) continue;
    WorkloadBuffer buffer{
        *planned,           spec.where,   random_fill(planned->type, contents.range, scope),
        contents.expected,  std::nullopt, contents.comparison.has_value(),
        contents.comparison};
    if (contents.tolerance) buffer.tolerance = contents.tolerance->at(scope);
    if (contents.is_normal) buffer.source = RandomFill{.is_normal = true};
    if (contents.fill) buffer.source = *contents.fill;
    if (contents.file) buffer.source = *contents.file;
    workload.buffers.push_back(std::move(buffer));
  }
  const auto any_buffer = [&](auto test) { return std::ranges::any_of(workload.buffers, test); };
  if (!any_buffer(&WorkloadBuffer::is_output)) {
    throw InputError({.file = problem.recipe->path.string(), .line = 1},
                     "no buffer has write or readwrite access, so there is nothing to check");
  }
  workload.second_set_differs =
      (any_buffer(&WorkloadBuffer::is_random) || problem.scalars[0] != problem.scalars[1]) &&
      !any_buffer([](const WorkloadBuffer& buffer) { return buffer.expected.has_value(); });
  require_room(workload, problem.device);
  return workload;
}

void add_to(Hasher& hasher, const Workload& workload) {
  const Overloaded add_values{[&](const RandomFill& fill) {
                                hasher.add(formatted("{} {}", fill.low, fill.high), fill.is_normal);
                              },
                              [&](const Expression& fill) { hasher.add(fill.text()); },
                              [&](const DataFile& file) { add_file(hasher, file); }};
  hasher.add(workload.seed);
  for (const WorkloadBuffer& buffer : workload.buffers) {
    hasher.add(buffer.name, buffer.type, buffer.layout.shape, buffer.layout.strides, buffer.access,
               buffer.alignment, buffer.source.index(), buffer.expected.has_value());
    std::visit(add_values, buffer.source);
    if (buffer.expected) std::visit(add_values, *buffer.expected);
    if (buffer.comparison) hasher.add(buffer.comparison->version);
    if (buffer.tolerance && buffer.is_output()) {
      hasher.add(buffer.tolerance->absolute, buffer.tolerance->relative);
    }
  }
}

}  // namespace burnish
