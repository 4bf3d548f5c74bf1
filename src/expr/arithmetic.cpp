#include "expr/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/format.hpp"

namespace burnish {
namespace {

using Wide = __int128_t;  // Holds any sum or product of two 64-bit integers.

[[noreturn]] void refuse_overflow() {
  throw ValueError("integer overflow: the result does not fit in 64 bits");
}

Value narrowed(Wide result) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (result < Limits::min() || result > Limits::max()) refuse_overflow();
  return Value(static_cast<std::int64_t>(result));
}

void require_divisor(double divisor) {
  if (divisor == 0) throw ValueError("division by zero");
}

Value integer_power(std::int64_t base, std::int64_t exponent) {
  if (base == 0 || base == 1) return Value(exponent == 0 ? 1 : base);
  if (base == -1) return Value(exponent % 2 == 0 ? 1 : base);
  std::int64_t result = 1;
  while (exponent-- > 0) result = narrowed(Wide{result} * base).integer();  // Soon overflows.
  return Value(result);
}

Value real_power(double base, double exponent) {
  if (exponent < 0) require_divisor(base);
  const double result = std::pow(base, exponent);
  if (!std::isfinite(result) && std::isfinite(base) && std::isfinite(exponent)) {
    throw ValueError(formatted("{} ** {} is not a finite real number", base, exponent));
  }
  return Value(result);
}

// The remainder takes the divisor's sign.
double real_modulo(double a, double b) {
  require_divisor(b);
  const double remainder = std::fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

Value apply_to_reals(Operator operation, double a, double b) {
  switch (operation) {
    case Operator::add: return Value(a + b);
    case Operator::subtract: return Value(a - b);
    case Operator::multiply: return Value(a * b);
    case Operator::divide: require_divisor(b); return Value(a / b);
    case Operator::floor_divide: return Value(std::nearbyint((a - real_modulo(a, b)) / b));
    case Operator::modulo: return Value(real_modulo(a, b));
    case Operator::power: return real_power(a, b);
    default: throw ValueError("bitwise operators need integers");
  }
}

Value apply_to_integers(Operator operation, std::int64_t a, std::int64_t b) {
  switch (operation) {
    case Operator::floor_divide:
    case Operator::modulo: require_divisor(static_cast<double>(b)); [[fallthrough]];
    case Operator::add:
    case Operator::subtract:
    case Operator::multiply:
      if (const auto result = basic_arithmetic(operation, a, b)) return Value(*result);
      refuse_overflow();
    case Operator::bit_and: return Value(a & b);
    case Operator::bit_or: return Value(a | b);
    case Operator::bit_xor: return Value(a ^ b);
    case Operator::shift_left:
    case Operator::shift_right:
      if (b < 0) throw ValueError("negative shift count");
      if (operation == Operator::shift_right) return Value(a >> std::min<std::int64_t>(b, 63));
      return narrowed(Wide{a} << std::min<std::int64_t>(b, 64));
    case Operator::power:
      if (b >= 0) return integer_power(a, b);
      break;
    case Operator::divide: break;
  }
  return apply_to_reals(operation, static_cast<double>(a), static_cast<double>(b));
}

Value repeated(std::span<const Value> items, std::int64_t times) {
  require_list_length(static_cast<Exact>(items.size()) * static_cast<Exact>(times));
  std::vector<Value> result;
  while (!items.empty() && times-- > 0) result.insert(result.end(), items.begin(), items.end());
  return Value(std::move(result));
}

}  // namespace

Value apply_operator(Operator operation, const Value& left, const Value& right) {
  if (left.is_integral() && right.is_integral()) {
    return apply_to_integers(operation, left.integer(), right.integer());
  }
  if (operation == Operator::add && left.kind() == Value::Kind::string) {
    return Value(left.string() + right.string());
  }
  if (operation == Operator::add && left.kind() == Value::Kind::list) {
    std::vector<Value> items(left.list().begin(), left.list().end());
    items.insert(items.end(), right.list().begin(), right.list().end());
    return Value(std::move(items));
  }
  if (operation == Operator::multiply) {
    if (left.kind() == Value::Kind::list) return repeated(left.list(), right.integer());
    if (right.kind() == Value::Kind::list) return repeated(right.list(), left.integer());
  }
  return apply_to_reals(operation, left.real(), right.real());
}

bool holds(Comparison comparison, const Value& left, const Value& right) {
  if (!is_membership(comparison)) return stand_in_order(comparison, left, right);
  if (comparison == Comparison::not_in) return !holds(Comparison::in, left, right);
  if (right.kind() == Value::Kind::string) {
    return right.string().find(left.string()) != std::string::npos;
  }
  return std::ranges::find(right.list(), left) != right.list().end();
}

Value negated(const Value& operand) {
  return operand.is_integral() ? narrowed(-Wide{operand.integer()}) : Value(-operand.real());
}

Value inverted(const Value& operand) {
  return apply_operator(Operator::bit_xor, operand, Value(std::int64_t{-1}));
}

Value item_at(const Value& list, const Value& index) {
  const std::span<const Value> items = list.list();
  const std::int64_t at =
      index.integer() < 0 ? index.integer() + std::ssize(items) : index.integer();
  if (at < 0 || at >= std::ssize(items)) {
    throw ValueError(formatted("index {} is outside a list of {}", index.repr(), items.size()));
  }
  return items[static_cast<std::size_t>(at)];
}

}  // namespace burnish
