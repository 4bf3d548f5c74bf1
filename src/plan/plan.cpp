#include "plan/plan.hpp"

#include <algorithm>

#include "core/overloaded.hpp"

namespace burnish {

bool is_used_in(std::span<const Step> steps, std::size_t buffer) {
  const auto is_it = [&](const auto& argument) {
    const auto* index = std::get_if<BufferIndex>(&argument);
    return index != nullptr && *index == buffer;
  };
  const Overloaded uses_it{
      [&](const LaunchStep& step) { return std::ranges::any_of(step.arguments, is_it); },
      [&](const CopyStep& step) { return step.from == buffer || step.to == buffer; },
      [&](const auto& step) { return step.buffer == buffer; }};
  return std::ranges::any_of(steps, [&](const Step& step) { return std::visit(uses_it, step); });
}

}  // namespace burnish
