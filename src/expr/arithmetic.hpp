// Python's operators, on 64-bit integers that refuse to overflow.
#pragma once

#include <cstdint>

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

Value apply_operator(Operator operation, const Value& left, const Value& right);
bool holds(Comparison comparison, const Value& left, const Value& right);
Value negated(const Value& operand);
Value inverted(const Value& operand);
Value item_at(const Value& list, const Value& index);

}  // namespace burnish
