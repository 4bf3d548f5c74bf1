#include "expr/slots.hpp"

#include <limits>

namespace burnish {
namespace {

constexpr Code unknown = std::numeric_limits<Code>::min();
constexpr Code code_of_false = unknown + 1;  // The table's first two.
constexpr Code code_of_true = unknown + 2;
constexpr Code least_integer = -(Code{1} << 62);

bool is_integer(Code code) { return code >= least_integer; }
bool is_plain(Code code) {
  return is_integer(code) || code == code_of_false || code == code_of_true;
}
bool is_true(Code plain) { return plain != 0 && plain != code_of_false; }

// Most constraints are sums, products and comparisons of integers, which need no Values. Anything
// else is `unknown`, and is left to the full evaluator.
class Shortcut {
 public:
  explicit Shortcut(const Code* codes) : codes_(codes) {}

  [[gnu::always_inline]] Code of(const Node& node) const {
    return node.kind == Node::Kind::name ? codes_[node.slot] : compute(node);
  }

 private:
  // Kept apart from `of`, so that a name costs no call.
  [[gnu::noinline]] Code compute(const Node& node) const {
    switch (node.kind) {
      case Node::Kind::operation: return operate(node);
      case Node::Kind::comparison: return compare(node);
      case Node::Kind::logical_and: return first_that_is(false, node);
      case Node::Kind::logical_or: return first_that_is(true, node);
      default: return unknown;
    }
  }

  Code operate(const Node& node) const {
    const Code left = of(node.children[0]);
    const Code right = of(node.children[1]);
    if (!is_integer(left) || !is_integer(right)) return unknown;
    const Code result = basic_arithmetic(node.operation, left, right).value_or(unknown);
    return is_integer(result) ? result : unknown;
  }

  Code compare(const Node& node) const {
    Code left = of(node.children[0]);
    for (std::size_t link = 0; link < node.comparisons.size(); ++link) {
      const Code right = of(node.children[link + 1]);
      if (!is_integer(left) || !is_integer(right) || is_membership(node.comparisons[link])) {
        return unknown;
      }
      if (!stand_in_order(node.comparisons[link], left, right)) return code_of_false;
      left = right;
    }
    return code_of_true;
  }

  Code first_that_is(bool truth, const Node& node) const {
    Code code = unknown;
    for (const Node& operand : node.children) {
      code = of(operand);
      if (!is_plain(code)) return unknown;
      if (is_true(code) == truth) break;
    }
    return code;
  }

  const Code* codes_;
};

}  // namespace

Slots::Slots(std::span<const Value* const> initial)
    : integers_(initial.size()), values_(initial.size()) {
  encode(Value(false));
  encode(Value(true));
  for (const Value* value : initial) codes_.push_back(value == nullptr ? unknown : encode(*value));
}

double Slots::number_in(std::size_t slot) const {
  const Code code = codes_[slot];
  if (is_integer(code)) return static_cast<double>(code);
  const bool is_number = code != unknown && table_[code - code_of_false].is_number();
  return is_number ? table_[code - code_of_false].real() : std::numeric_limits<double>::quiet_NaN();
}

Code Slots::encode(const Value& value) {
  if (value.kind() == Value::Kind::integer && is_integer(value.integer())) return value.integer();
  const auto [entry, is_new] =
      codes_by_repr_.try_emplace(value.repr(), code_of_false + std::ssize(table_));
  if (is_new) table_.push_back(value);
  return entry->second;
}

std::optional<bool> Slots::decide(const Piece& check) {
  if (const Code code = Shortcut(codes_.data()).of(check.syntax.root); is_plain(code)) {
    return is_true(code);
  }
  const std::optional<Value> value = evaluate_in_full(check);
  return value ? std::optional(value->truthy()) : std::nullopt;
}

void Slots::fill(const Piece& result) {
  Code& code = codes_[result.target] = Shortcut(codes_.data()).of(result.syntax.root);
  if (code != unknown) return;
  if (const std::optional<Value> value = evaluate_in_full(result)) code = encode(*value);
}

std::optional<Value> Slots::evaluate_in_full(const Piece& piece) {
  for (const std::size_t slot : piece.reads) {
    const Code code = codes_[slot];
    if (is_integer(code)) {
      values_[slot] = &(integers_[slot] = Value(code));
    } else {
      values_[slot] = code == unknown ? nullptr : &table_[code - code_of_false];
    }
  }
  try {
    return evaluate(piece.syntax, values_);
  } catch (const ValueError&) {
    return std::nullopt;
  }
}

}  // namespace burnish
