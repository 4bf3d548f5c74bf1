#include "expr/functions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/format.hpp"
#include "expr/arithmetic.hpp"

namespace burnish {
namespace {

using Arguments = std::span<const Value>;

Value whole(double number) { return Value(Value(number).integer()); }

template <double (*rounding)(double)>
Value rounded(Arguments a) {
  return a[0].is_integral() ? Value(a[0].integer()) : whole(rounding(a[0].real()));
}

template <double (*function)(double)>
Value real_function(Arguments a) {
  const double result = function(a[0].real());
  if (!std::isfinite(result) && std::isfinite(a[0].real())) {
    throw ValueError(formatted("{} is outside the function's domain", a[0].repr()));
  }
  return Value(result);
}

template <Operator operation, std::int64_t identity>
Value folded(Arguments a) {
  Value result(identity);
  for (const Value& item : a[0].list()) result = apply_operator(operation, result, item);
  return result;
}

Value ceil_div(Arguments a) {
  return negated(apply_operator(Operator::floor_divide, negated(a[0]), a[1]));
}

// min and max take several values, or one list of them.
Arguments contenders(Arguments a) {
  const Arguments items = a.size() == 1 ? a[0].list() : a;
  if (items.empty()) throw ValueError("an empty list has no least or greatest item");
  return items;
}

Value range(Arguments a) {
  const __int128_t start = a.size() == 1 ? 0 : a[0].integer();
  const __int128_t stop = a[a.size() == 1 ? 0 : 1].integer();
  const __int128_t step = a.size() == 3 ? a[2].integer() : 1;
  if (step == 0) throw ValueError("range's step cannot be zero");
  require_list_length(static_cast<Exact>(stop - start) / static_cast<Exact>(step));
  std::vector<Value> items;
  for (__int128_t at = start; step > 0 ? at < stop : at > stop; at += step) {
    items.emplace_back(static_cast<std::int64_t>(at));
  }
  return Value(std::move(items));
}

Value absolute(const Value& number) { return number.exact() < 0 ? negated(number) : number; }

constexpr std::size_t many = max_list_length;

// NOLINTBEGIN(modernize-use-designated-initializers): a table reads best in columns.
constexpr auto functions = std::to_array<BuiltinFunction>({
    {"abs", 1, 1, [](Arguments a) { return absolute(a[0]); }},
    {"all", 1, 1,
     [](Arguments a) { return Value(std::ranges::all_of(a[0].list(), &Value::truthy)); }},
    {"any", 1, 1,
     [](Arguments a) { return Value(std::ranges::any_of(a[0].list(), &Value::truthy)); }},
    {"bool", 1, 1, [](Arguments a) { return Value(a[0].truthy()); }},
    {"ceil", 1, 1, rounded<std::ceil>},
    {"ceil_div", 2, 2, ceil_div},
    {"cos", 1, 1, real_function<std::cos>},
    {"exp", 1, 1, real_function<std::exp>},
    {"float", 1, 1, [](Arguments a) { return Value(a[0].real()); }},
    {"floor", 1, 1, rounded<std::floor>},
    {"gcd", 2, 2,
     [](Arguments a) {
       return Value(std::gcd(absolute(a[0]).integer(), absolute(a[1]).integer()));
     }},
    {"int", 1, 1, rounded<std::trunc>},
    {"is_power_of_two", 1, 1,
     [](Arguments a) {
       const std::int64_t number = a[0].integer();
       return Value(number > 0 && std::has_single_bit(static_cast<std::uint64_t>(number)));
     }},
    {"len", 1, 1, [](Arguments a) { return Value(std::int64_t{std::ssize(a[0].list())}); }},
    {"list", 1, 1,
     [](Arguments a) { return Value(std::vector<Value>(a[0].list().begin(), a[0].list().end())); }},
    {"log", 1, 1, real_function<std::log>},
    {"log2", 1, 1, real_function<std::log2>},
    {"max", 1, many, [](Arguments a) { return *std::ranges::max_element(contenders(a)); }},
    {"min", 1, many, [](Arguments a) { return *std::ranges::min_element(contenders(a)); }},
    {"pow", 2, 2, [](Arguments a) { return apply_operator(Operator::power, a[0], a[1]); }},
    {"prod", 1, 1, folded<Operator::multiply, 1>},
    {"range", 1, 3, range},
    {"round", 1, 1, rounded<std::nearbyint>},
    {"round_down", 2, 2,
     [](Arguments a) {
       return apply_operator(Operator::subtract, a[0],
                             apply_operator(Operator::modulo, a[0], a[1]));
     }},
    {"round_up", 2, 2,
     [](Arguments a) { return apply_operator(Operator::multiply, ceil_div(a), a[1]); }},
    {"sin", 1, 1, real_function<std::sin>},
    {"sqrt", 1, 1, real_function<std::sqrt>},
    {"str", 1, 1, [](Arguments a) { return Value(a[0].text()); }},
    {"sum", 1, 1, folded<Operator::add, 0>},
});
// NOLINTEND(modernize-use-designated-initializers)

}  // namespace

const BuiltinFunction& find_function(std::string_view name) {
  std::vector<std::string> names;
  for (const BuiltinFunction& function : functions) {
    if (function.name == name) return function;
    names.emplace_back(function.name);
  }
  throw ValueError(unknown_name("function", name, names));
}

}  // namespace burnish
