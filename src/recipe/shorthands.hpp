// A recipe's own names for expressions. They are spelled out as it is read, so nothing later
// knows of them.
#pragma once

#include "expr/expression.hpp"

namespace burnish {

struct Shorthand {
  std::string name{};
  Expression meaning{};  // With the shorthands before it spelled out.
  bool is_struct = false;
};

const Shorthand* find_shorthand(std::span<const Shorthand> shorthands, std::string_view name);

// With each shorthand replaced by its meaning. Throws an InputError if one is a struct, or if the
// result is too long.
Expression spelled_out(const Expression& expression, std::span<const Shorthand> shorthands);

}  // namespace burnish
