#include "space/space.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace burnish {

Space::Space(std::span<const Kernel> kernels, const Scope& scope, const Checkpoint& checkpoint)
    : kernels_(kernels) {
  for (const Kernel& kernel : kernels) {
    starts_.push_back(size() + parts_.emplace_back(kernel, scope, checkpoint).size());
  }
  if (size() > 0) return;
  const Expression& culprit = emptying_constraint(kernels.front(), parts_.front());
  std::string others;
  for (std::size_t index = 0; index < kernels.front().constraints.size(); ++index) {
    const Expression& constraint = kernels.front().constraints[index];
    if (&constraint != &culprit && parts_.front().removed()[index] > 0) {
      others +=
          formatted("{} \"{}\"", others.empty() ? ", together with" : " and", constraint.text());
    }
  }
  culprit.fail(formatted("this constraint leaves kernel '{}' no valid configuration{}",
                         kernels.front().name, others));
}

Exact Space::cartesian() const {
  Exact total = 0;
  for (const KernelSpace& part : parts_) total += part.cartesian();
  return total;
}

std::size_t Space::part_holding(std::uint64_t index) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(starts_, index) - starts_.begin()) - 1;
}

Configuration Space::at(std::uint64_t index) const {
  const std::size_t part = part_holding(index);
  return {.kernel = &kernels_[part], .parameters = parts_[part].at(index - starts_[part])};
}

std::optional<std::uint64_t> Space::index_of(std::string_view kernel,
                                             std::span<const NamedValue> parameters) const {
  const auto found = std::ranges::find(kernels_, kernel, &Kernel::name);
  if (found == kernels_.end()) return std::nullopt;
  const auto part = static_cast<std::size_t>(found - kernels_.begin());
  const auto index = parts_[part].index_of(parameters);
  return index ? std::optional(starts_[part] + *index) : std::nullopt;
}

std::uint64_t Space::default_index() const { return parts_[part_holding(0)].default_index(); }

const Expression& emptying_constraint(const Kernel& kernel, const KernelSpace& space) {
  return kernel.constraints[std::ranges::max_element(space.removed()) - space.removed().begin()];
}

}  // namespace burnish
