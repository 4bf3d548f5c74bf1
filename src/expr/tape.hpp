// Many expressions of the same few integers, evaluated together in a fraction of a microsecond.
// What is constant is folded, and what they have in common is worked out once. Anything but plain
// integer arithmetic is left to the full evaluator, so the results are always its own.
#pragma once

#include <map>
#include <tuple>

#include "expr/expression.hpp"

namespace burnish {

struct Node;

class Tape {
 public:
  explicit Tape(std::vector<std::string> inputs);

  // Other names come from `constants`, which must outlive the tape. Gives the expression's number.
  std::size_t add(const Expression& expression, const Scope& constants);
  const Expression& expression(std::size_t number) const { return roots_[number].expression; }

  // The expressions at one set of inputs. Borrows both, and throws as an Expression does.
  class Run {
   public:
    Run(const Tape& tape, std::span<const std::int64_t> inputs);
    bool holds(std::size_t number) const;
    double number(std::size_t number) const;

   private:
    Value in_full(std::size_t number) const;

    const Tape* tape_;
    std::span<const std::int64_t> inputs_;
    std::vector<std::int64_t> cells_;
  };

 private:
  enum class Code : std::uint8_t {
    add,
    subtract,
    multiply,
    floor_divide,
    modulo,
    less,
    equal,
    choose,  // `b` if `a`, else `c`.
  };
  using Cell = std::uint32_t;
  struct Step {
    Code code;
    Cell a, b, c;
    Cell result;
  };
  struct Root {
    Expression expression;
    Expression::Bindings bindings;  // Null for an input.
    std::vector<Cell> inputs;       // For each of those.
    Cell cell;
  };
  class Recorder;

  static std::int64_t perform(const Step& step, const std::int64_t* cells);
  Cell constant(std::int64_t value);
  Cell record(Code code, Cell a, Cell b, Cell c = 0);

  std::vector<std::string> inputs_;
  std::vector<std::int64_t> cells_;  // The inputs come first.
  std::vector<bool> is_constant_;
  std::vector<Step> steps_;
  std::vector<Root> roots_;
  std::map<std::int64_t, Cell> constants_;
  std::map<std::tuple<Code, Cell, Cell, Cell>, Cell> results_;
};

}  // namespace burnish
