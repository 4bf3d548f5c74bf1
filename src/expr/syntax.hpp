// An expression's syntax tree: how it is parsed, and how it is evaluated.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/arithmetic.hpp"
#include "expr/functions.hpp"

namespace burnish {

constexpr std::size_t max_expression_length = 8192;
constexpr int max_expression_depth = 64;

struct Node {
  enum class Kind : std::uint8_t {
    literal,
    name,  // Reads `slot` of the expression's names.
    negate,
    invert,
    logical_not,
    operation,
    comparison,  // a < b <= c: one more child than `comparisons`.
    logical_and,
    logical_or,
    conditional,  // Value if true, condition, value if false.
    call,
    index,
    list,
    comprehension,  // The item, then `loop` and `filter` clauses.
    loop,           // Binds loop variable `slot` to each item of its child.
    filter,
    loop_variable,
  };

  Kind kind = Kind::literal;
  std::vector<Node> children{};
  Value value{};
  std::size_t slot = 0;
  Operator operation = Operator::add;
  std::vector<Comparison> comparisons{};
  const BuiltinFunction* function = nullptr;
};

struct Syntax {
  Node root;
  std::vector<std::string> names{};  // Those that the caller must supply.
  std::size_t loop_variables = 0;
};

// Both throw ValueError, as does reading a name that is null.
Syntax parse(std::string_view text);
Value evaluate(const Syntax& syntax, std::span<const Value* const> names);

}  // namespace burnish
