// What an expression evaluates to: an integer, a real, a boolean, a string or a list.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "core/element_type.hpp"

namespace burnish {

constexpr std::size_t max_list_length = 1'000'000;  // The items of nested lists count too.
constexpr std::size_t max_string_length = 4096;

// An operation that its operands do not allow. Expression adds where it happened.
class ValueError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void require_list_length(Exact length);

class Value {
 public:
  enum class Kind : std::uint8_t { integer, real, boolean, string, list };

  Value() = default;
  explicit Value(std::int64_t integer) : data_(integer) {}
  explicit Value(double real) : data_(real) {}
  explicit Value(bool boolean) : data_(boolean) {}
  explicit Value(std::string text);
  explicit Value(const char* text) : Value(std::string(text)) {}
  explicit Value(std::vector<Value> items);

  Kind kind() const { return static_cast<Kind>(data_.index()); }
  bool is_integral() const { return kind() == Kind::integer || kind() == Kind::boolean; }
  bool is_number() const { return is_integral() || kind() == Kind::real; }

  // Each throws a ValueError if the value is of another kind.
  std::int64_t integer() const;  // Also of a boolean, and of a real with no fraction.
  double real() const { return static_cast<double>(exact()); }
  Exact exact() const;
  const std::string& string() const;
  std::span<const Value> list() const;

  bool truthy() const;
  std::size_t weight() const;  // One, plus all that it holds.
  std::string repr() const;    // Parses back to the same value.
  std::string text() const;    // The same, with no quotes around a string.

  // As in Python: 1 == 1.0 == True, and only like kinds have an order.
  bool operator==(const Value& other) const;
  std::partial_ordering operator<=>(const Value& other) const;

 private:
  struct List;
  [[noreturn]] void refuse(const char* wanted) const;

  std::variant<std::int64_t, double, bool, std::shared_ptr<const std::string>,
               std::shared_ptr<const List>>
      data_;
};

// A total order on numbers, booleans and strings, in which 1, 1.0 and True are three values.
bool precedes(const Value& a, const Value& b);
std::vector<std::uint32_t> sorted_positions(std::span<const Value> values);  // Stably.

// By its text; a boolean also as true, false, 1 or 0.
bool is_spelled(const Value& value, std::string_view text);

struct NamedValue {
  std::string name;
  Value value;

  bool operator==(const NamedValue&) const = default;
};

// "BLOCK=32 ROWS=4"
std::string format_assignments(std::span<const NamedValue> values);

}  // namespace burnish
