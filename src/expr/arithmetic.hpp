// Python's operators, on 64-bit integers that refuse to overflow.
#pragma once

#include <cstdint>
#include <optional>

#include "expr/value.hpp"

namespace burnish {

enum class Operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
};

enum class Comparison : std::uint8_t {
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  in,
  not_in,
};

// Of + - * // and %. Nothing for any other operator, on overflow, and on division by zero.
inline std::optional<std::int64_t> basic_arithmetic(Operator operation, std::int64_t a,
                                                    std::int64_t b) {
  std::int64_t result = 0;
  bool fails = true;
  if (operation == Operator::multiply) {
    fails = __builtin_mul_overflow(a, b, &result);
  } else if (operation == Operator::add) {
    fails = __builtin_add_overflow(a, b, &result);
  } else if (operation == Operator::subtract) {
    fails = __builtin_sub_overflow(a, b, &result);
  } else if (b != 0 && (operation == Operator::modulo || operation == Operator::floor_divide)) {
    if (b == -1) {
      return operation == Operator::modulo ? 0 : basic_arithmetic(Operator::subtract, 0, a);
    }
    const bool rounds_down = a % b != 0 && (a < 0) != (b < 0);  // C would round towards zero.
    if (operation == Operator::modulo) return a % b + (rounds_down ? b : 0);
    return a / b - (rounds_down ? 1 : 0);
  }
  return fails ? std::nullopt : std::optional(result);
}

inline bool is_membership(Comparison comparison) {
  return comparison == Comparison::in || comparison == Comparison::not_in;
}

// For any comparison but membership.
template <class Operand>
bool stand_in_order(Comparison comparison, const Operand& left, const Operand& right) {
  switch (comparison) {
    case Comparison::equal: return left == right;
    case Comparison::not_equal: return left != right;
    case Comparison::less: return left < right;
    case Comparison::less_equal: return left <= right;
    case Comparison::greater: return left > right;
    default: return left >= right;
  }
}

Value apply_operator(Operator operation, const Value& left, const Value& right);
bool holds(Comparison comparison, const Value& left, const Value& right);
Value negated(const Value& operand);
Value inverted(const Value& operand);
Value item_at(const Value& list, const Value& index);

}  // namespace burnish
