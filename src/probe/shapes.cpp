#include "probe/shapes.hpp"

#include <algorithm>

#include "measure/workload.hpp"
#include "plan/resolve.hpp"
#include "probe/dealer.hpp"
#include "probe/telling_sizes.hpp"

namespace burnish::probe {
namespace {

constexpr double small_volume = 1 << 17;  // The product of the sizes, for all but a few shapes.
constexpr std::int64_t large_volume = 1 << 24;

double volume_of(const Sizes& sizes) {
  double volume = 1;
  for (const std::int64_t size : sizes) {
    volume *= static_cast<double>(std::max<std::int64_t>(size, 1));
  }
  return volume;
}

std::map<std::string, std::string> names_that_may_not_change(const Recipe& recipe,
                                                             const Kernel& kernel) {
  std::map<std::string, std::string> names;
  const auto add_code = [&](const Kernel& code, const char* why) {
    for (const std::string& name : code.compiled_for()) names.emplace(name, why);
  };
  add_code(kernel, "specialized");
  if (recipe.reference) add_code(*recipe.reference, "specialized in the reference");
  // A reference can be compiled for each of a few alternatives.
  std::erase_if(names, [&](const auto& each) { return recipe.is_shared_by(kernel, each.first); });
  for (const auto& [spec, contents] : recipe.buffers) {
    for (const Expression& size : contents.file ? spec.shape : std::vector<Expression>()) {
      for (const std::string& name : size.names()) names.emplace(name, "fixed by a file");
    }
    for (const std::string& name : contents.file ? spec.type.names() : std::span<std::string>()) {
      names.emplace(name, "fixed by a file");
    }
    if (!contents.expected) continue;
    for (const Choice& choice : recipe.choices) names.emplace(choice.name, "fixed by a file");
    for (const Dimension& dimension : recipe.dimensions) {
      names.emplace(dimension.name, "fixed by a file");
    }
  }
  return names;
}

// Directly, or through dimensions that follow from it.
bool is_told(const std::string& name, const Recipe& recipe, const Kernel& kernel) {
  if (kernel.names_in_use.contains(name) || (recipe.clock && recipe.clock->steps.mentions(name))) {
    return true;
  }
  std::set<std::string> carriers{name};
  for (const Dimension& other : recipe.dimensions) {
    const auto is_carrier = [&](const std::string& each) { return carriers.contains(each); };
    if (std::ranges::none_of(other.size.names(), is_carrier)) continue;
    if (kernel.names_in_use.contains(other.name)) return true;
    carriers.insert(other.name);
  }
  return false;
}

}  // namespace

EdgeShapes::EdgeShapes(const Selection& selection, const Problem& base,
                       const Configuration& configuration)
    : selection_(&selection),
      base_(&base),
      configuration_(&configuration),
      pinned_names_(names_that_may_not_change(*base.recipe, *configuration.kernel)) {
  const Scope scope = base.scope();
  std::vector<const Dimension*> varied;
  for (const Dimension& dimension : base.recipe->dimensions) {
    if (const auto why = why_held(dimension)) {
      held_.emplace_back(dimension.name, *why);
      continue;
    }
    varied.push_back(&dimension);
    axes_.push_back({.name = dimension.name, .base = scope.find(dimension.name)->integer()});
  }
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) fill(axis, *varied[axis]);
  for (const Choice& choice : base.recipe->choices) {
    if (choice.is_shared && !pinned_names_.contains(choice.name)) choices_.push_back(&choice);
  }
}

std::optional<std::string> EdgeShapes::why_held(const Dimension& dimension) const {
  const Recipe& recipe = *base_->recipe;
  if (const auto pin = pinned_names_.find(dimension.name); pin != pinned_names_.end()) {
    return pin->second;
  }

  // With a range, the other dimension gives it just its default.
  if (!dimension.range && recipe.is_derived(dimension)) {
    return std::string(follows_from_others);
  }
  if (!is_told(dimension.name, recipe, *configuration_->kernel)) return "the kernel is not told it";
  return std::nullopt;
}

Sizes EdgeShapes::base_sizes() const {
  Sizes sizes;
  for (const Axis& axis : axes_) sizes.push_back(axis.base);
  return sizes;
}

Sizes EdgeShapes::given_alternatives() const {
  Sizes positions;
  for (const Choice* choice : choices_) {
    const Value& given = std::ranges::find(base_->shape, choice->name, &NamedValue::name)->value;
    positions.push_back(std::ranges::find(choice->alternatives, given) -
                        choice->alternatives.begin());
  }
  return positions;
}

Problem EdgeShapes::given_problem_like(const Sizes& sizes) const {
  Sizes like = sizes;
  std::ranges::copy(base_sizes(), like.begin());
  return problem_at(like, base_->seed);
}

Selection EdgeShapes::selection_at(const Sizes& sizes, std::uint64_t seed) const {
  Selection selection = *selection_;
  selection.seed = seed;
  const auto assign = [&](const std::string& name, std::string text) {
    std::erase_if(selection.dimensions, [&](const Assignment& each) { return each.name == name; });
    selection.dimensions.push_back({.name = name, .text = std::move(text)});
  };
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    assign(axes_[axis].name, std::to_string(sizes[axis]));
  }
  for (std::size_t at = axes_.size(); at < sizes.size(); ++at) {
    const Choice& choice = *choices_[at - axes_.size()];
    assign(choice.name, choice.alternatives[sizes[at]].text());
  }
  const std::uint64_t turn = seed - base_->seed;
  if (turn < first_edge_seed || turn % 4 < 2 || base_->recipe->has_known_answers()) {
    return selection;
  }
  for (const auto& [name, usual, range] : base_->recipe->scalars) {
    if (!range || std::ranges::count(selection.dimensions, name, &Assignment::name) > 0) continue;
    selection.dimensions.push_back(
        {.name = name, .text = (turn % 4 == 2 ? range->low : range->high).text()});
  }
  return selection;
}

Problem EdgeShapes::problem_at(const Sizes& sizes, std::uint64_t seed) const {
  return make_problem(*base_->recipe, selection_at(sizes, seed), base_->device);
}

Scope EdgeShapes::scope_at(const Sizes& sizes) const {
  Scope scope = base_->scope();
  for (std::size_t at = axes_.size(); at < sizes.size(); ++at) {
    const Choice& choice = *choices_[at - axes_.size()];
    scope.set(choice.name, choice.alternatives[sizes[at]]);
  }
  for (const Dimension& dimension : base_->recipe->dimensions) {
    const auto axis = std::ranges::find(axes_, dimension.name, &Axis::name);
    if (axis != axes_.end()) {
      scope.set(dimension.name, Value(sizes[axis - axes_.begin()]));
    } else if (std::ranges::count(selection_->dimensions, dimension.name, &Assignment::name) == 0) {
      scope.set(dimension.name, dimension.size.evaluate(scope));
    }
  }
  return scope;
}

bool EdgeShapes::is_valid(const Sizes& sizes) const {
  try {
    const Problem problem = problem_at(sizes, base_->seed);
    for (std::size_t at = 0; at < problem.shape.size(); ++at) {
      if (pinned_names_.contains(problem.shape[at].name) && problem.shape[at] != base_->shape[at]) {
        return false;
      }
    }
    if (!is_valid_in(*configuration_, problem.scope())) return false;
    make_workload(problem);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

// The last size at which the factors' product is what it is at one, with the other sizes as given.
std::optional<std::int64_t> EdgeShapes::last_before_change(std::size_t axis,
                                                           std::span<const Expression> factors,
                                                           std::int64_t limit) const {
  const Scope shape = base_->scope();
  Scope scope = first_step_scope(shape, configuration_->parameters, base_->recipe->clock);
  const auto product_at = [&](std::int64_t size) {
    scope.set(axes_[axis].name, Value(size));
    Exact product = 1;
    for (const Expression& factor : factors) product *= factor.number(scope);
    return product;
  };
  try {
    return last_before_growth(product_at, limit);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// For each stage, the size after which its grid first grows.
std::vector<std::int64_t> EdgeShapes::grid_tiles(std::size_t axis) const {
  std::vector<std::int64_t> tiles;
  for (const Stage& stage : configuration_->kernel->stages) {
    if (const auto tile = last_before_change(axis, stage.spec.grid, largest_tile)) {
      tiles.push_back(*tile);
    }
  }
  return tiles;
}

// Either side of where a stage starts or stops running.
std::vector<Sizes> EdgeShapes::at_thresholds() const {
  std::vector<Sizes> shapes;
  for (const Stage& stage : configuration_->kernel->stages) {
    for (std::size_t axis = 0; stage.spec.when && axis < axes_.size(); ++axis) {
      const auto last = last_before_change(axis, {&*stage.spec.when, 1}, large_volume);
      if (!last) continue;
      const std::int64_t step = axes_[axis].multiple;
      for (const std::int64_t size : {*last / step * step, (*last / step + 1) * step}) {
        Sizes sizes = base_sizes();
        sizes[axis] = size;
        if (volume_of(sizes) <= std::max<double>(large_volume, volume_of(base_sizes()))) {
          shapes.push_back(sizes);
        }
      }
    }
  }
  return shapes;
}

void EdgeShapes::fill(std::size_t axis, const Dimension& dimension) {
  Axis& filled = axes_[axis];
  const AllowedSizes allowed = allowed_sizes(dimension, base_->scope());
  const SizeHints hints{.base = filled.base,
                        .allowed = allowed,
                        .is_range_stated = dimension.range.has_value(),
                        .grid_tiles = grid_tiles(axis),
                        .parameters = configuration_->parameters};
  Sizes probe = base_sizes();
  const auto holds = [&](std::int64_t size) {
    probe[axis] = size;
    return is_valid(probe) || is_valid(Sizes(axes_.size(), size));
  };
  for (const std::int64_t size : telling_sizes(hints)) {
    if (holds(size)) filled.sizes.push_back(size);
  }
  // A constraint may want multiples of some odd number, of which the given size is one.
  const bool has_others =
      std::ranges::any_of(filled.sizes, [&](std::int64_t size) { return size != filled.base; });
  for (std::int64_t unit = 2; !has_others && unit <= std::min(filled.base, large_volume); ++unit) {
    if (filled.base % unit != 0 || !holds(unit)) continue;
    for (const std::int64_t size : {unit, 2 * unit, 3 * unit}) {
      if (size != filled.base && holds(size)) filled.sizes.push_back(size);
    }
    break;
  }
  if (filled.sizes.empty()) held_.emplace_back(filled.name, "no other size is valid");
  if (filled.sizes.empty()) filled.sizes = {filled.base};
  const auto nearest = [&](std::int64_t wanted) {
    return std::ranges::min(filled.sizes, {},
                            [&](std::int64_t size) { return std::abs(size - wanted); });
  };
  filled.multiple = allowed.multiple;
  filled.ragged = nearest(ragged_size(hints));
  filled.whole = nearest(ragged_size(hints) - 1);
  if (is_costed() && filled.is_minor()) {
    filled.ragged = nearest(3);
    filled.whole = nearest(2 * filled.base);
  }
}

// The dimension with most left to try leads. The others add what they have left that keeps the
// shape small, or else some size that does.
Sizes EdgeShapes::draw(std::vector<Sizes>& untried, Random& random) const {
  const auto lead = static_cast<std::size_t>(std::ranges::max_element(untried, {}, &Sizes::size) -
                                             untried.begin());
  Sizes sizes(axes_.size(), 1);
  for (std::size_t step = 0; step < axes_.size(); ++step) {
    const std::size_t axis = (lead + step) % axes_.size();
    const double room = step == 0 ? HUGE_VAL : small_volume / volume_of(sizes);
    const auto fits = [&](std::int64_t size) { return static_cast<double>(size) <= room; };
    // Not the very next, or like dimensions would always be equal.
    Sizes& left = untried[axis];
    const auto from =
        left.begin() + static_cast<std::ptrdiff_t>(
                           step == 0 ? 0 : random.below(std::min<std::size_t>(left.size(), 8)));
    if (const auto found = std::find_if(from, left.end(), fits); found != left.end()) {
      sizes[axis] = *found;
      left.erase(found);
      continue;
    }
    Sizes fitting = axes_[axis].sizes;
    std::erase_if(fitting, std::not_fn(fits));
    sizes[axis] = fitting.empty() ? std::ranges::min(axes_[axis].sizes)
                                  : fitting[random.below(fitting.size())];
  }
  if (!is_valid(sizes)) std::ranges::fill(sizes, sizes[lead]);  // For those that must be equal.
  return sizes;
}

std::vector<Sizes> EdgeShapes::choose_sizes(std::size_t most) const {
  std::vector<Sizes> chosen;
  const auto offer = [&](const Sizes& sizes) {
    const bool is_new = sizes != base_sizes() && std::ranges::count(chosen, sizes) == 0;
    if (chosen.size() < most && is_new && is_valid(sizes)) chosen.push_back(sizes);
  };
  Sizes least;
  Sizes ragged;
  Sizes whole;
  Sizes large;
  std::vector<Sizes> untried;
  for (const Axis& axis : axes_) {
    Sizes below = axis.sizes;
    const std::int64_t limit = is_costed() && !axis.is_minor() ? axis.base - 1 : axis.base;
    std::erase_if(below, [&](std::int64_t size) { return size > limit; });
    least.push_back(std::ranges::min(axis.sizes));
    ragged.push_back(axis.ragged);
    whole.push_back(axis.whole);
    large.push_back(below.empty() ? axis.base : std::ranges::max(below));
    untried.push_back(axis.sizes);
  }
  offer(least);
  offer(large);
  for (const Sizes& sizes : at_thresholds()) offer(sizes);
  const auto offer_if_small = [&](const Sizes& sizes) {
    if (is_costed()) {
      offer(made_cheap(sizes));
    } else if (volume_of(sizes) <= 8 * std::max(small_volume, volume_of(base_sizes()))) {
      offer(sizes);
    }
  };
  offer_if_small(ragged);
  offer_if_small(whole);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (is_costed() && axes_[axis].is_minor()) continue;
    for (const std::int64_t size : {least[axis], whole[axis]}) {
      Sizes mixed = ragged;
      mixed[axis] = size;
      offer_if_small(mixed);
    }
  }
  Random random(0);
  for (std::size_t turn = 0; chosen.size() < most && !std::ranges::all_of(untried, &Sizes::empty);
       ++turn) {
    offer(is_costed() ? draw_cheap(turn % axes_.size(), untried, random) : draw(untried, random));
  }
  std::ranges::stable_sort(chosen, {}, [&](const Sizes& sizes) {
    return std::pair(is_costed() && !is_cheap(sizes), volume_of(sizes));
  });
  return chosen;
}

// Where there are too few shapes for all the alternatives, the given sizes are tried with the rest.
void EdgeShapes::deal_alternatives(std::vector<Sizes>& shapes, std::size_t most) const {
  std::vector<std::size_t> counts;
  counts.reserve(choices_.size());
  for (const Choice* choice : choices_) counts.push_back(choice->alternatives.size());
  Dealer dealer(counts, given_alternatives());
  const auto dealt = [&](const Sizes& sizes) {
    const auto with = [&](const Dealer::Hand& hand) {
      Sizes whole = sizes;
      whole.insert(whole.end(), hand.begin(), hand.end());
      return whole;
    };
    return with(dealer.deal([&](const Dealer::Hand& hand) { return is_valid(with(hand)); }));
  };
  for (Sizes& sizes : shapes) sizes = dealt(sizes);
  for (std::size_t left = most - shapes.size(); left > 0 && !dealer.has_dealt_all(); --left) {
    Sizes sizes = dealt(base_sizes());
    if (std::ranges::count(shapes, sizes) == 0) shapes.push_back(std::move(sizes));
  }
}

std::vector<Sizes> EdgeShapes::choose(std::size_t most) const {
  std::vector<Sizes> shapes = choose_sizes(most);
  deal_alternatives(shapes, most);
  take_missing_sides(shapes, most);
  return shapes;
}

std::vector<Sizes> EdgeShapes::smaller_than(const Sizes& sizes, std::size_t axis) const {
  if (axis >= axes_.size()) {
    Sizes changed = sizes;
    changed[axis] = given_alternatives()[axis - axes_.size()];
    return changed != sizes && is_valid(changed) ? std::vector<Sizes>{changed}
                                                 : std::vector<Sizes>();
  }
  const std::set<std::int64_t> values(axes_[axis].sizes.begin(), axes_[axis].sizes.end());
  std::vector<Sizes> smaller;
  for (const std::int64_t value : values) {
    Sizes changed = sizes;
    changed[axis] = value;
    if (value < sizes[axis] && is_valid(changed)) smaller.push_back(std::move(changed));
  }
  return smaller;
}

}  // namespace burnish::probe
