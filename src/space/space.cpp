#include "space/space.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace burnish {

bool meets_constraints(const Configuration& configuration, const Scope& shape) try {
  const Scope scope(&shape, configuration.parameters);
  return std::ranges::all_of(configuration.kernel->constraints,
                             [&](const Expression& each) { return each.holds(scope); });
} catch (const InputError&) {
  return false;
}

bool is_valid_in(const Configuration& configuration, const Scope& shape) try {
  for (std::size_t at = 0; at < configuration.parameters.size(); ++at) {
    const std::vector<Value> values = values_of(configuration.kernel->parameters[at], shape);
    if (std::ranges::count(values, configuration.parameters[at].value) == 0) return false;
  }
  return meets_constraints(configuration, shape);
} catch (const InputError&) {
  return false;
}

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

bool Space::is_counted() const { return std::ranges::all_of(parts_, &KernelSpace::is_counted); }

Point Space::sample(Random& random) const {
  Exact rank = size() * random.between(0, 1);
  std::size_t chosen = 0;
  for (std::size_t kernel = 0; kernel < parts_.size() && rank >= 0; ++kernel) {
    if (parts_[kernel].size() > 0) chosen = kernel;
    rank -= parts_[kernel].size();
  }
  return {.kernel = chosen, .positions = parts_[chosen].sample(random)};
}

Configuration Space::at(const Point& point) const {
  return {.kernel = &kernels_[point.kernel],
          .parameters = values_at(parts_[point.kernel].axes(), point.positions)};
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

std::string format_count(Exact count, bool is_counted) {
  return is_counted && count <= 0x1p63 ? formatted("{:.0f}", count)
                                       : formatted("about {:.3g}", count);
}

std::string counted_configurations(Exact count, bool is_counted, std::string_view adjective) {
  return formatted("{} {}configuration{}", format_count(count, is_counted), adjective,
                   count == 1 ? "" : "s");
}

const Expression& emptying_constraint(const Kernel& kernel, const KernelSpace& space) {
  return kernel.constraints[std::ranges::max_element(space.removed()) - space.removed().begin()];
}

}  // namespace burnish
