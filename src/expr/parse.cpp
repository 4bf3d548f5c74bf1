#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/format.hpp"
#include "expr/lexer.hpp"
#include "expr/syntax.hpp"

namespace burnish {
namespace {

using Kind = Node::Kind;

struct Infix {
  std::string_view symbol;
  int precedence;
  Operator operation;
};

// NOLINTBEGIN(modernize-use-designated-initializers): a table reads best in columns.
constexpr auto infixes = std::to_array<Infix>({
    {"|", 0, Operator::bit_or},
    {"^", 1, Operator::bit_xor},
    {"&", 2, Operator::bit_and},
    {"<<", 3, Operator::shift_left},
    {">>", 3, Operator::shift_right},
    {"+", 4, Operator::add},
    {"-", 4, Operator::subtract},
    {"*", 5, Operator::multiply},
    {"/", 5, Operator::divide},
    {"//", 5, Operator::floor_divide},
    {"%", 5, Operator::modulo},
});
// NOLINTEND(modernize-use-designated-initializers)

constexpr auto comparators = std::to_array<std::pair<std::string_view, Comparison>>({
    {"==", Comparison::equal},
    {"!=", Comparison::not_equal},
    {"<", Comparison::less},
    {"<=", Comparison::less_equal},
    {">", Comparison::greater},
    {">=", Comparison::greater_equal},
    {"in", Comparison::in},
});

template <class... Children>
Node make_node(Kind kind, Children... children) {
  Node node{.kind = kind};
  (node.children.push_back(std::move(children)), ...);
  return node;
}

Node make_operation(Operator operation, Node left, Node right) {
  Node node = make_node(Kind::operation, std::move(left), std::move(right));
  node.operation = operation;
  return node;
}

// Recursive descent, one method for each of Python's levels of precedence. Until `bind_names`
// runs, a name or a loop keeps its spelling in `value`.
class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokenize(text)) {}

  Node parse_all() {
    Node root = conditional();
    if (next().kind != Token::Kind::end) fail("an operator");
    return root;
  }

 private:
  const Token& next() const { return tokens_[position_]; }

  bool accept(std::string_view symbol) {
    if (next().kind != Token::Kind::symbol || next().text != symbol) return false;
    ++position_;
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail(formatted("'{}'", symbol));
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    if (next().kind == Token::Kind::end) {
      throw ValueError(formatted("expected {} at the end", wanted));
    }
    throw ValueError(formatted("expected {} at '{}'", wanted, next().text));
  }

  Node nested(Node (Parser::*rule)()) {
    if (++depth_ > max_expression_depth) {
      throw ValueError(formatted("an expression may nest at most {} deep", max_expression_depth));
    }
    Node node = (this->*rule)();
    --depth_;
    return node;
  }

  Node conditional() {
    Node if_true = disjunction();
    if (!accept("if")) return if_true;
    Node condition = disjunction();
    expect("else");
    return make_node(Kind::conditional, std::move(if_true), std::move(condition),
                     nested(&Parser::conditional));
  }

  Node chain(std::string_view keyword, Kind kind, Node (Parser::*operand)()) {
    Node node = make_node(kind, (this->*operand)());
    while (accept(keyword)) node.children.push_back((this->*operand)());
    return node.children.size() == 1 ? std::move(node.children[0]) : std::move(node);
  }
  Node disjunction() { return chain("or", Kind::logical_or, &Parser::conjunction); }
  Node conjunction() { return chain("and", Kind::logical_and, &Parser::negation); }

  Node negation() {
    return accept("not") ? make_node(Kind::logical_not, nested(&Parser::negation)) : comparison();
  }

  std::optional<Comparison> accept_comparator() {
    for (const auto& [symbol, comparison] : comparators) {
      if (accept(symbol)) return comparison;
    }
    if (!accept("not")) return std::nullopt;
    expect("in");
    return Comparison::not_in;
  }

  Node comparison() {
    Node node = make_node(Kind::comparison, infix(0));
    while (const auto comparator = accept_comparator()) {
      node.comparisons.push_back(*comparator);
      node.children.push_back(infix(0));
    }
    return node.comparisons.empty() ? std::move(node.children[0]) : std::move(node);
  }

  Node infix(int lowest_precedence) {
    Node left = unary();
    while (true) {
      const auto* found = std::ranges::find_if(infixes, [&](const Infix& candidate) {
        return candidate.precedence >= lowest_precedence && accept(candidate.symbol);
      });
      if (found == infixes.end()) return left;
      left = make_operation(found->operation, std::move(left), infix(found->precedence + 1));
    }
  }

  Node unary() {
    if (accept("-")) return make_node(Kind::negate, nested(&Parser::unary));
    if (accept("~")) return make_node(Kind::invert, nested(&Parser::unary));
    if (accept("+")) return make_operation(Operator::add, Node{}, nested(&Parser::unary));
    Node base = atom();
    while (accept("[")) {
      base = make_node(Kind::index, std::move(base), nested(&Parser::conditional));
      expect("]");
    }
    if (!accept("**")) return base;
    return make_operation(Operator::power, std::move(base), nested(&Parser::unary));
  }

  Node atom() {
    if (accept("[")) return sequence("]");
    if (accept("(")) {
      Node items = sequence(")");
      const bool only_groups = items.kind == Kind::list && items.children.size() == 1 &&
                               tokens_[position_ - 2].text != ",";
      return only_groups ? std::move(items.children[0]) : std::move(items);
    }
    if (next().kind == Token::Kind::literal) return {.value = tokens_[position_++].value};
    const Value spelling = name();
    return accept("(") ? call(find_function(spelling.string()))
                       : Node{.kind = Kind::name, .value = spelling};
  }

  Value name() {
    if (next().kind != Token::Kind::name) fail("a name or a value");
    return Value(std::string(tokens_[position_++].text));
  }

  Node call(const BuiltinFunction& function) {
    Node node = sequence(")");
    if (node.kind == Kind::comprehension) node = make_node(Kind::list, std::move(node));
    const std::size_t count = node.children.size();
    if (count < function.fewest_arguments || count > function.most_arguments) {
      throw ValueError(formatted("{} cannot take {}", function.name, counted(count, "argument")));
    }
    node.kind = Kind::call;
    node.function = &function;
    return node;
  }

  // A list or a comprehension, up to its closing bracket.
  Node sequence(std::string_view closer) {
    Node node{.kind = Kind::list};
    while (!accept(closer)) {
      node.children.push_back(nested(&Parser::conditional));
      if (node.children.size() == 1 && next().text == "for") read_clauses(node);
      if (node.kind == Kind::comprehension || !accept(",")) {
        expect(closer);
        break;
      }
    }
    return node;
  }

  void read_clauses(Node& node) {
    node.kind = Kind::comprehension;
    while (true) {
      if (accept("if")) {
        node.children.push_back(make_node(Kind::filter, nested(&Parser::disjunction)));
      } else if (accept("for")) {
        const Value variable = name();
        expect("in");
        node.children.push_back(make_node(Kind::loop, nested(&Parser::disjunction)));
        node.children.back().value = variable;
      } else {
        return;
      }
    }
  }

  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

// Gives each name its slot: the innermost loop's that binds it, or else one of `syntax.names`.
void bind_names(Node& node, Syntax& syntax, std::vector<const Node*>& loops) {
  if (node.kind == Kind::name) {
    const auto loop = std::ranges::find(loops.rbegin(), loops.rend(), node.value, &Node::value);
    if (loop != loops.rend()) {
      node.kind = Kind::loop_variable;
      node.slot = (*loop)->slot;
      return;
    }
    node.slot = std::ranges::find(syntax.names, node.value.string()) - syntax.names.begin();
    if (node.slot == syntax.names.size()) syntax.names.push_back(node.value.string());
    return;
  }
  const bool has_clauses = node.kind == Kind::comprehension;
  const std::size_t outer_loops = loops.size();
  for (Node& child : std::span(node.children).subspan(has_clauses ? 1 : 0)) {
    bind_names(child, syntax, loops);
    if (child.kind == Kind::loop) {
      child.slot = syntax.loop_variables++;
      loops.push_back(&child);
    }
  }
  if (has_clauses) bind_names(node.children[0], syntax, loops);
  loops.resize(outer_loops);
}

}  // namespace

Syntax parse(std::string_view text) {
  if (text.size() > max_expression_length) {
    throw ValueError(
        formatted("an expression may be at most {} bytes long", max_expression_length));
  }
  Syntax syntax{.root = Parser(text).parse_all()};
  std::vector<const Node*> loops;
  bind_names(syntax.root, syntax, loops);
  return syntax;
}

}  // namespace burnish
