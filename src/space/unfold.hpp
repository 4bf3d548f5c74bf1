// Builds the diagram of the rows that constraints allow, one axis at a time. Two partial rows share
// a node if the constraints cannot tell them apart from there on: for `a + b + c < 9`, any a and b
// with one sum.
#pragma once

#include <functional>

#include "expr/expression.hpp"
#include "space/axis.hpp"
#include "space/diagram.hpp"

namespace burnish {

// Called now and then during a long count. It may throw, to end it.
using Checkpoint = std::function<void()>;

struct Unfolded {
  Diagram diagram{};
  // If not, the work ran out at some axis. From that one on, the diagram allows every value.
  bool is_complete = true;
  std::vector<Exact> removed{};  // For each constraint, the rows that it was first to rule out.
  // A row that nothing rules out, and on which a constraint cannot be evaluated.
  std::optional<Positions> undecided{};
};

struct Effort {
  std::uint64_t steps = 0;  // A step is one value tried at one node.
  std::size_t cells = 0;    // What one layer's nodes may carry.
};

Unfolded unfold(std::span<const Axis* const> axes, std::span<const Expression> constraints,
                const Scope& scope, Effort effort, const Checkpoint& checkpoint);

}  // namespace burnish
