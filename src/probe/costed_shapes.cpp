// With many dimensions, a bound on the product of the sizes would leave most of them at one. If the
// recipe counts its operations, shapes are kept small by that count and by their bytes instead.
#include <algorithm>
#include <numeric>

#include "plan/resolve.hpp"
#include "probe/shapes.hpp"

namespace burnish::probe {

bool EdgeShapes::is_costed() const {
  constexpr std::size_t few_dimensions = 4;
  return base_->flops && axes_.size() > few_dimensions;
}

bool EdgeShapes::is_cheap(const Sizes& sizes) const try {
  constexpr double most_flops = 1e8;
  constexpr std::size_t most_bytes = 1 << 20;
  const Recipe& recipe = *base_->recipe;
  const Scope scope = scope_at(sizes);
  if (recipe.flops->number(scope) > most_flops) return false;
  std::size_t bytes = 0;
  for (const auto& [spec, contents] : recipe.buffers) {
    const auto buffer = spec.access == Access::scratch ? std::nullopt : resolve_buffer(spec, scope);
    if (buffer) bytes += std::min(buffer->bytes(), most_bytes + 1);
  }
  return bytes <= most_bytes;
} catch (const InputError&) {
  return false;
}

// Of the sizes that can shrink, the largest against its given one goes first.
Sizes EdgeShapes::made_cheap(Sizes sizes) const {
  while (!is_cheap(sizes)) {
    std::optional<std::pair<std::size_t, std::int64_t>> step;
    double largest = 0;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      Sizes below = axes_[axis].sizes;
      std::erase_if(below, [&](std::int64_t size) { return 4 * size >= 3 * sizes[axis]; });
      if (below.empty() || axes_[axis].is_minor()) continue;
      const double share = static_cast<double>(sizes[axis]) / static_cast<double>(axes_[axis].base);
      if (share <= largest) continue;
      largest = share;
      step = {axis, std::ranges::max(below)};
    }
    if (!step) break;
    sizes[step->first] = step->second;
  }
  return sizes;
}

// The lead takes its next size. The others follow in any order, each with one that keeps the shape
// cheap: new if there is one. Half the time a minor dimension stays as given, for the fast paths.
Sizes EdgeShapes::draw_cheap(std::size_t lead, std::vector<Sizes>& untried, Random& random) const {
  constexpr std::int64_t largest_minor_size = 5;
  Sizes sizes;
  for (const Axis& axis : axes_) sizes.push_back(std::ranges::min(axis.sizes));
  const auto take_from = [&](std::size_t axis, Sizes& offered, std::size_t among_first) {
    Sizes changed = sizes;
    const std::size_t start = random.below(among_first);
    for (std::size_t step = 0; step < offered.size(); ++step) {
      const auto next =
          offered.begin() + static_cast<std::ptrdiff_t>((start + step) % offered.size());
      changed[axis] = *next;
      if (!is_cheap(changed)) continue;
      sizes = changed;
      offered.erase(next);
      return true;
    }
    return false;
  };
  if (!take_from(lead, untried[lead], 1)) untried[lead].clear();

  std::vector<std::size_t> order(axes_.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t at = 1; at < order.size(); ++at) {
    std::swap(order[at], order[random.below(at + 1)]);
  }
  for (const std::size_t axis : order) {
    const Axis& drawn = axes_[axis];
    if (axis == lead || (!drawn.is_minor() && take_from(axis, untried[axis], 8))) continue;
    Sizes any = drawn.sizes;
    if (drawn.is_minor()) {
      const std::int64_t largest =
          random.below(2) == 0 ? drawn.base : largest_minor_size * drawn.multiple;
      std::erase_if(any, [&](std::int64_t size) { return size > largest; });
    }
    take_from(axis, any, any.size());
  }
  return sizes;
}

}  // namespace burnish::probe
