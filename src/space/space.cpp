#include "space/space.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace burnish {

Space::Space(std::span<const Kernel> kernels, const Scope& scope, const Checkpoint& checkpoint)
    : kernels_(kernels) {
  for (const Kernel& kernel : kernels) parts_.emplace_back(kernel, scope, checkpoint);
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

Exact Space::size() const {
  Exact total = 0;
  for (const KernelSpace& part : parts_) total += part.size();
  return total;
}

std::uint64_t Space::capped_size() const {
  return static_cast<std::uint64_t>(std::min<Exact>(size(), 0x1p63));
}

Configuration Space::at(const Point& point) const {
  return {.kernel = &kernels_[point.kernel],
          .parameters = parts_[point.kernel].values_at(point.positions)};
}

std::optional<Point> Space::find(std::string_view kernel,
                                 std::span<const NamedValue> parameters) const {
  const auto found = std::ranges::find(kernels_, kernel, &Kernel::name);
  if (found == kernels_.end()) return std::nullopt;
  const auto part = static_cast<std::size_t>(found - kernels_.begin());
  auto positions = parts_[part].find(parameters);
  if (!positions) return std::nullopt;
  return Point{.kernel = part, .positions = std::move(*positions)};
}

Point Space::default_point() const {
  std::size_t kernel = 0;
  while (parts_[kernel].size() == 0) ++kernel;
  return {.kernel = kernel, .positions = parts_[kernel].defaults()};
}

const Expression& emptying_constraint(const Kernel& kernel, const KernelSpace& space) {
  return kernel.constraints[std::ranges::max_element(space.removed()) - space.removed().begin()];
}

}  // namespace burnish
