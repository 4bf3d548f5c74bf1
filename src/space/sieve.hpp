// Tries constraints on whole rows, one row at a time.
#pragma once

#include "expr/expression.hpp"
#include "space/axis.hpp"
#include "space/point.hpp"

namespace burnish {

class Sieve {
 public:
  Sieve(std::span<const Axis* const> axes, std::span<const Expression> constraints,
        const Scope& scope);

  // The first constraint that rules the row out. If none does, throws the error of any that cannot
  // be evaluated.
  std::optional<std::size_t> objection_to(const Positions& row) const;
  void pin(std::size_t column, std::uint32_t position);

 private:
  // What one of a constraint's names can be. With one value, it is not an axis.
  struct Source {
    std::size_t column = 0;
    std::shared_ptr<const std::vector<Value>> values{};
  };

  std::vector<Expression> constraints_;
  std::vector<std::vector<Source>> sources_;
};

}  // namespace burnish
