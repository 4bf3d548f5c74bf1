#include "expr/tape.hpp"

#include <algorithm>
#include <limits>

#include "expr/syntax.hpp"

namespace burnish {
namespace {

// What only the full evaluator can give: a real, a list, an overflow, a division by zero.
constexpr std::int64_t untold = std::numeric_limits<std::int64_t>::min();

}  // namespace

// Puts one expression on the tape.
class Tape::Recorder {
 public:
  Recorder(Tape& tape, const Root& root) : tape_(&tape), root_(&root) {}

  Cell record(const Node& node) {
    if (!reads_input(node)) return cell_for(fold(node));
    const std::vector<Node>& children = node.children;
    switch (node.kind) {
      case Node::Kind::name: return root_->inputs[node.slot];
      case Node::Kind::negate: return negate(record(children[0]));
      case Node::Kind::logical_not: return invert(record(children[0]));
      case Node::Kind::operation: return operate(node);
      case Node::Kind::comparison: return compare(node);
      case Node::Kind::logical_and:
      case Node::Kind::logical_or: return connect(node);
      case Node::Kind::conditional:
        return choose(record(children[1]), record(children[0]), record(children[2]));
      case Node::Kind::call: return call(node.function->name, children);
      default: return tape_->constant(untold);
    }
  }

 private:
  bool reads_input(const Node& node) const {
    return (node.kind == Node::Kind::name && root_->bindings[node.slot] == nullptr) ||
           std::ranges::any_of(node.children, [&](const Node& each) { return reads_input(each); });
  }

  std::optional<Value> fold(const Node& node) const {
    try {
      return evaluate({.root = node, .loop_variables = root_->expression.syntax().loop_variables},
                      root_->bindings);
    } catch (const ValueError&) {
      return std::nullopt;
    }
  }

  Cell cell_for(const std::optional<Value>& value) {
    return tape_->constant(value && value->is_integral() ? value->integer() : untold);
  }
  Cell step(Code code, Cell a, Cell b) { return tape_->record(code, a, b); }
  Cell choose(Cell condition, Cell a, Cell b) {
    return tape_->record(Code::choose, condition, a, b);
  }
  Cell negate(Cell a) { return step(Code::subtract, tape_->constant(0), a); }
  Cell invert(Cell a) { return step(Code::equal, a, tape_->constant(0)); }
  Cell ceil_div(Cell a, Cell b) { return negate(step(Code::floor_divide, negate(a), b)); }

  Cell operate(const Node& node) {
    const Cell a = record(node.children[0]);
    const Cell b = record(node.children[1]);
    switch (node.operation) {
      case Operator::add: return step(Code::add, a, b);
      case Operator::subtract: return step(Code::subtract, a, b);
      case Operator::multiply: return step(Code::multiply, a, b);
      case Operator::floor_divide: return step(Code::floor_divide, a, b);
      case Operator::modulo: return step(Code::modulo, a, b);
      default: break;
    }
    const bool is_square = node.operation == Operator::power && b == tape_->constant(2);
    return is_square ? step(Code::multiply, a, a) : tape_->constant(untold);
  }

  Cell relate(Comparison comparison, Cell a, Cell b) {
    switch (comparison) {
      case Comparison::equal: return step(Code::equal, a, b);
      case Comparison::not_equal: return invert(step(Code::equal, a, b));
      case Comparison::less: return step(Code::less, a, b);
      case Comparison::less_equal: return invert(step(Code::less, b, a));
      case Comparison::greater: return step(Code::less, b, a);
      case Comparison::greater_equal: return invert(step(Code::less, a, b));
      default: return tape_->constant(untold);
    }
  }

  Cell compare(const Node& node) {
    Cell all = tape_->constant(1);
    for (std::size_t link = 0; link < node.comparisons.size(); ++link) {
      const Cell holds = relate(node.comparisons[link], record(node.children[link]),
                                record(node.children[link + 1]));
      all = choose(all, holds, all);
    }
    return all;
  }

  Cell connect(const Node& node) {
    Cell result = record(node.children[0]);
    for (const Node& operand : std::span(node.children).subspan(1)) {
      const Cell next = record(operand);
      result = node.kind == Node::Kind::logical_and ? choose(result, next, result)
                                                    : choose(result, result, next);
    }
    return result;
  }

  Cell call(std::string_view function, std::span<const Node> arguments) {
    if (arguments.size() < 2) return tape_->constant(untold);
    Cell a = record(arguments[0]);
    for (const Node& argument : arguments.subspan(1)) {
      const Cell b = record(argument);
      if (function == "ceil_div") return ceil_div(a, b);
      if (function == "round_up") return step(Code::multiply, ceil_div(a, b), b);
      if (function == "round_down") return step(Code::subtract, a, step(Code::modulo, a, b));
      if (function != "min" && function != "max") return tape_->constant(untold);
      a = function == "min" ? choose(step(Code::less, b, a), b, a)
                            : choose(step(Code::less, a, b), b, a);
    }
    return a;
  }

  Tape* tape_;
  const Root* root_;
};

Tape::Tape(std::vector<std::string> inputs)
    : inputs_(std::move(inputs)), cells_(inputs_.size()), is_constant_(inputs_.size()) {}

Tape::Cell Tape::constant(std::int64_t value) {
  const auto [entry, is_new] = constants_.try_emplace(value, cells_.size());
  if (is_new) {
    cells_.push_back(value);
    is_constant_.push_back(true);
  }
  return entry->second;
}

inline std::int64_t Tape::perform(const Step& step, const std::int64_t* cells) {
  const std::int64_t a = cells[step.a];
  const std::int64_t b = cells[step.b];
  if (a == untold) return untold;
  if (step.code == Code::choose) return a != 0 ? b : cells[step.c];
  if (b == untold) return untold;
  switch (step.code) {
    case Code::add: return basic_arithmetic(Operator::add, a, b).value_or(untold);
    case Code::subtract: return basic_arithmetic(Operator::subtract, a, b).value_or(untold);
    case Code::multiply: return basic_arithmetic(Operator::multiply, a, b).value_or(untold);
    case Code::floor_divide: return basic_arithmetic(Operator::floor_divide, a, b).value_or(untold);
    case Code::modulo: return basic_arithmetic(Operator::modulo, a, b).value_or(untold);
    case Code::less: return a < b ? 1 : 0;
    default: return a == b ? 1 : 0;
  }
}

Tape::Cell Tape::record(Code code, Cell a, Cell b, Cell c) {
  const Step step{.code = code, .a = a, .b = b, .c = c, .result = static_cast<Cell>(cells_.size())};
  if (code == Code::choose && is_constant_[a] && cells_[a] != untold) return cells_[a] != 0 ? b : c;
  if (code != Code::choose && is_constant_[a] && is_constant_[b]) {
    return constant(perform(step, cells_.data()));
  }
  const auto [entry, is_new] = results_.try_emplace({code, a, b, c}, step.result);
  if (is_new) {
    steps_.push_back(step);
    cells_.push_back(0);
    is_constant_.push_back(false);
  }
  return entry->second;
}

std::size_t Tape::add(const Expression& expression, const Scope& constants) {
  Root root{.expression = expression, .bindings = {}, .inputs = {}, .cell = 0};
  for (const std::string& name : expression.names()) {
    const auto input = std::ranges::find(inputs_, name);
    root.inputs.push_back(static_cast<Cell>(input - inputs_.begin()));
    root.bindings.push_back(input == inputs_.end() ? constants.find(name) : nullptr);
    if (input == inputs_.end() && root.bindings.back() == nullptr) {
      expression.fail(unknown_name("name", name, inputs_));
    }
  }
  root.cell = Recorder(*this, root).record(expression.syntax().root);
  roots_.push_back(std::move(root));
  return roots_.size() - 1;
}

Tape::Run::Run(const Tape& tape, std::span<const std::int64_t> inputs)
    : tape_(&tape), inputs_(inputs), cells_(tape.cells_) {
  std::ranges::copy(inputs, cells_.begin());
  std::int64_t* cells = cells_.data();
  for (const Step& step : tape.steps_) cells[step.result] = perform(step, cells);
}

Value Tape::Run::in_full(std::size_t number) const {
  const Root& root = tape_->roots_[number];
  Expression::Bindings bindings = root.bindings;
  std::vector<Value> values(bindings.size());
  for (std::size_t at = 0; at < bindings.size(); ++at) {
    if (bindings[at] == nullptr) bindings[at] = &(values[at] = Value(inputs_[root.inputs[at]]));
  }
  return root.expression.evaluate(bindings);
}

bool Tape::Run::holds(std::size_t number) const {
  const std::int64_t value = cells_[tape_->roots_[number].cell];
  return value == untold ? in_full(number).truthy() : value != 0;
}

double Tape::Run::number(std::size_t number) const {
  const std::int64_t value = cells_[tape_->roots_[number].cell];
  if (value != untold) return static_cast<double>(value);
  const Value result = in_full(number);
  if (!result.is_number()) tape_->expression(number).fail("expected a number");
  return result.real();
}

}  // namespace burnish
