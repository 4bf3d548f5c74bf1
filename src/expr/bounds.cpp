#include "expr/bounds.hpp"

#include <algorithm>
#include <cmath>

namespace burnish {
namespace {

constexpr double largest_exact = 0x1p53;
constexpr double nothing = std::numeric_limits<double>::quiet_NaN();

double as_bound(double number) { return std::abs(number) < largest_exact ? number : nothing; }

}  // namespace

Bounds::Bounds(const Staging& staging, const Slots& slots,
               std::span<const std::span<const Value>> values)
    : slots_(&slots), origins_(staging.slots.size()), watched_(staging.loops.size()) {
  for (const std::span<const Value> list : values) {
    origins_[variables_.size()].loop = variables_.size() + 1;
    Range& range = variables_.emplace_back(Range{.low = nothing, .high = nothing});
    if (!std::ranges::all_of(list, &Value::is_number)) continue;
    const auto [least, most] = std::ranges::minmax_element(list);
    range = {.low = as_bound(least->real()), .high = as_bound(most->real())};
  }
  for (std::size_t loop = 0; loop < staging.loops.size(); ++loop) {
    for (const Piece& result : staging.loops[loop].results) {
      origins_[result.target] = {.loop = loop, .formula = &result.syntax.root};
    }
    for (const Piece& check : staging.loops[loop].checks) watch(check, check.syntax.root, loop);
  }
}

void Bounds::watch(const Piece& check, const Node& node, std::size_t due) {
  for (const Node& child : node.children) watch(check, child, due);
  if (node.kind != Node::Kind::name) return;
  const auto [loop, formula] = origins_[node.slot];
  if (formula != nullptr) watch(check, *formula, due);
  if (loop > 0 && loop < due && std::ranges::count(watched_[loop], &check) == 0) {
    watched_[loop].push_back(&check);
  }
}

std::optional<std::size_t> Bounds::doomed_after(std::size_t loop) {
  loop_ = loop;
  for (const Piece* check : watched_[loop]) {
    if (fails(check->syntax.root)) return check->target;
  }
  return std::nullopt;
}

// An operand of `and`, or a link of a chain, counts even if one before it could not be evaluated.
bool Bounds::fails(const Node& node) const {
  const auto child_fails = [&](const Node& child) { return fails(child); };
  if (node.kind == Node::Kind::logical_or) return std::ranges::all_of(node.children, child_fails);
  if (node.kind == Node::Kind::logical_and) return std::ranges::any_of(node.children, child_fails);
  if (node.kind == Node::Kind::name) {
    const auto [loop, formula] = origins_[node.slot];
    return loop > loop_ ? formula != nullptr && fails(*formula) : slots_->number_in(node.slot) == 0;
  }
  for (std::size_t link = 0; link < node.comparisons.size(); ++link) {
    const Range left = range_of(node.children[link]);
    const Range right = range_of(node.children[link + 1]);
    if (rules_out(node.comparisons[link], left, right)) return true;
  }
  return false;
}

bool Bounds::rules_out(Comparison comparison, Range left, Range right) {
  switch (comparison) {
    case Comparison::less: return left.low >= right.high;
    case Comparison::less_equal: return left.low > right.high;
    case Comparison::greater: return left.high <= right.low;
    case Comparison::greater_equal: return left.high < right.low;
    case Comparison::equal: return left.low > right.high || left.high < right.low;
    default: return false;
  }
}

Bounds::Range Bounds::range_of_slot(std::size_t slot) const {
  const auto [loop, formula] = origins_[slot];
  if (loop > loop_) return formula == nullptr ? variables_[slot] : range_of(*formula);
  const double number = as_bound(slots_->number_in(slot));
  return {.low = number, .high = number};
}

Bounds::Range Bounds::range_of(const Node& node) const {
  if (node.kind == Node::Kind::name) return range_of_slot(node.slot);
  const bool is_extreme = node.kind == Node::Kind::call && node.children.size() == 2 &&
                          (node.function->name == "min" || node.function->name == "max");
  if (node.kind != Node::Kind::operation && !is_extreme) return {.low = nothing, .high = nothing};
  const Range left = range_of(node.children[0]);
  const Range right = range_of(node.children[1]);
  if (std::isunordered(left.low, left.high) || std::isunordered(right.low, right.high)) {
    return {.low = nothing, .high = nothing};
  }
  if (!is_extreme) return combine(node.operation, left, right);
  if (node.function->name == "min") {
    return {.low = std::min(left.low, right.low), .high = std::min(left.high, right.high)};
  }
  return {.low = std::max(left.low, right.low), .high = std::max(left.high, right.high)};
}

Bounds::Range Bounds::combine(Operator operation, Range left, Range right) {
  Range range{.low = nothing, .high = nothing};
  const bool is_positive = left.low >= 0 && right.low > 0;
  if (operation == Operator::add) {
    range = {.low = left.low + right.low, .high = left.high + right.high};
  } else if (operation == Operator::subtract) {
    range = {.low = left.low - right.high, .high = left.high - right.low};
  } else if (operation == Operator::multiply && left.low >= 0 && right.low >= 0) {
    range = {.low = left.low * right.low, .high = left.high * right.high};
  } else if (operation == Operator::divide && is_positive) {
    range = {.low = left.low / right.high, .high = left.high / right.low};
  } else if (operation == Operator::floor_divide && is_positive) {
    range = {.low = std::max(left.low / right.high - 1, 0.0), .high = left.high / right.low};
  }
  // Where a double would round a whole number, the range widens.
  if (std::abs(range.low) >= largest_exact) {
    range.low = range.low > 0 ? largest_exact / 2 : -HUGE_VAL;
  }
  if (std::abs(range.high) >= largest_exact) {
    range.high = range.high < 0 ? -largest_exact / 2 : HUGE_VAL;
  }
  return range;
}

}  // namespace burnish
