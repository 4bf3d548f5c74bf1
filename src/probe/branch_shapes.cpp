// Sizes and alternatives that are dealt evenly may miss a `when` that wants several at once, such
// as `k == 0 and accumulate`. These shapes take the sides that the others leave.
#include <algorithm>

#include "plan/resolve.hpp"
#include "probe/branches.hpp"
#include "probe/shapes.hpp"

namespace burnish::probe {

std::optional<bool> EdgeShapes::side_taken(const Expression& when, const Sizes& sizes) const try {
  const Scope shape = scope_at(sizes);
  return when.holds(first_step_scope(shape, configuration_->parameters, base_->recipe->clock));
} catch (const InputError&) {
  return std::nullopt;
}

// With each alternative of the choices that it mentions, and then its dimensions at their least.
std::vector<Sizes> EdgeShapes::variants_for(const Expression& when, const Sizes& sizes) const {
  constexpr std::size_t most_variants = 256;
  std::vector<Sizes> variants{sizes};
  const auto vary = [&](std::size_t place, std::int64_t value) {
    for (std::size_t at = 0; at < variants.size() && variants.size() < most_variants; ++at) {
      if (value == sizes[place] || variants[at][place] != sizes[place]) continue;
      Sizes varied = variants[at];
      varied[place] = value;
      variants.push_back(std::move(varied));
    }
  };
  for (std::size_t at = 0; at < choices_.size(); ++at) {
    if (!when.mentions(choices_[at]->name)) continue;
    for (std::int64_t position = 0; position < std::ssize(choices_[at]->alternatives); ++position) {
      vary(axes_.size() + at, position);
    }
  }
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (when.mentions(axes_[axis].name)) vary(axis, std::ranges::min(axes_[axis].sizes));
  }
  return variants;
}

// Whether another shape, or the variant, has each of its alternatives and takes each of its sides.
bool EdgeShapes::may_replace(const Sizes& old, const Sizes& variant,
                             const std::vector<Sizes>& shapes) const {
  const auto is_matched = [&](const auto& trait) {
    return trait(variant) == trait(old) || std::ranges::count(shapes, trait(old), trait) > 1;
  };
  for (std::size_t at = axes_.size(); at < old.size(); ++at) {
    if (!is_matched([&](const Sizes& each) { return each[at]; })) return false;
  }
  return std::ranges::all_of(
      branches_of(*configuration_->kernel, *base_->recipe), [&](const Branch& branch) {
        return is_matched([&](const Sizes& each) { return side_taken(branch.when, each); });
      });
}

// A variant is added if there is room, and otherwise replaces its shape.
void EdgeShapes::take_side(const Expression& when, bool side, std::vector<Sizes>& shapes,
                           std::size_t most) const {
  const auto takes_it = [&](const Sizes& sizes) { return side_taken(when, sizes) == side; };
  if (std::ranges::any_of(shapes, takes_it)) return;
  // From the middle, where a shape is neither trivial nor costly.
  for (std::size_t step = 0; step < shapes.size(); ++step) {
    const auto shape =
        shapes.begin() + static_cast<std::ptrdiff_t>((shapes.size() / 2 + step) % shapes.size());
    for (const Sizes& variant : variants_for(when, *shape)) {
      if (!takes_it(variant) || !is_valid(variant)) continue;
      if (shapes.size() < most) {
        shapes.insert(shape, variant);
        return;
      }
      if (may_replace(*shape, variant, shapes)) {
        *shape = variant;
        return;
      }
    }
  }
}

void EdgeShapes::take_missing_sides(std::vector<Sizes>& shapes, std::size_t most) const {
  for (const Branch& branch : branches_of(*configuration_->kernel, *base_->recipe)) {
    for (const bool side : {false, true}) take_side(branch.when, side, shapes, most);
  }
}

}  // namespace burnish::probe
