// Conditions cut into pieces, for loops nested one variable inside another. Each piece is evaluated
// in the outermost loop that can, and all that the inner loops need of the outer ones is listed.
#pragma once

#include "expr/expression.hpp"
#include "expr/syntax.hpp"

namespace burnish {

// A piece reads slots where an expression reads names.
struct Piece {
  Syntax syntax;
  std::vector<std::size_t> reads{};
  std::size_t target = 0;  // The slot that it fills, or the condition that it decides.
};

struct Loop {
  std::vector<Piece> checks{};
  std::vector<Piece> results{};
  std::vector<std::size_t> carried{};  // The slots that vary, and that inner loops read.
};

struct Staging {
  std::vector<Loop> loops{};  // What needs no variable, then one loop for each.
  // The variables first. Constants are filled in, and point into the scope or the conditions.
  std::vector<const Value*> slots{};
};

Staging stage(std::span<const Expression> conditions, std::span<const std::string> variables,
              const Scope& scope);

}  // namespace burnish
