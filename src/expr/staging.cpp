#include "expr/staging.hpp"

#include <algorithm>
#include <utility>

namespace burnish {
namespace {

// `max(a, b, c)` becomes `max(max(a, b), c)`, and `sum([a, b, c])` becomes `a + b + c`, so
// that the inner loops need one value of the outer ones.
void fold_in_pairs(Node& node) {
  constexpr std::size_t most_operands = 256;  // It deepens the tree.
  for (Node& child : node.children) fold_in_pairs(child);
  if (node.kind != Node::Kind::call) return;
  const std::string_view name = node.function->name;
  const bool is_extreme = name == "min" || name == "max";
  const bool has_list = node.children.size() == 1 && node.children[0].kind == Node::Kind::list;
  if (!is_extreme && !(has_list && (name == "sum" || name == "prod"))) return;
  std::vector<Node>& operands = has_list ? node.children[0].children : node.children;
  if (operands.size() < 2 || operands.size() > most_operands) return;

  std::vector<Node> rest(std::make_move_iterator(operands.begin() + 2),
                         std::make_move_iterator(operands.end()));
  operands.resize(2);
  const Node step{.kind = is_extreme ? Node::Kind::call : Node::Kind::operation,
                  .operation = name == "sum" ? Operator::add : Operator::multiply,
                  .function = node.function};
  std::vector<Node> first_two = std::move(operands);
  node = step;
  node.children = std::move(first_two);
  for (Node& operand : rest) {
    Node outer = step;
    outer.children.push_back(std::move(node));
    outer.children.push_back(std::move(operand));
    node = std::move(outer);
  }
}

class Stager {
 public:
  Stager(std::span<const std::string> variables, const Scope& scope)
      : variables_(variables), scope_(&scope) {
    staging_.loops.resize(variables.size() + 1);
    for (const std::string& name : variables) {
      scope_.set(name, Value());
      add_slot(nullptr, lives_.size() + 1);
    }
  }

  void add(const Expression& condition, std::size_t index) {
    const Expression::Bindings bindings = condition.bind(scope_);
    std::vector<std::size_t> slots;
    for (const std::string& name : condition.names()) {
      const auto variable = std::ranges::find(variables_, name);
      slots.push_back(variable == variables_.end() ? add_slot(bindings[slots.size()], 0)
                                                   : variable - variables_.begin());
    }
    Node root = condition.syntax().root;
    rename(root, condition.syntax().root, slots);
    fold_in_pairs(root);
    loop_variables_ = condition.syntax().loop_variables;
    const std::size_t loop = loop_of(root);
    Piece piece = make_piece(std::move(root), loop, index);
    staging_.loops[loop].checks.push_back(std::move(piece));
  }

  Staging finish() {
    for (std::size_t slot = 0; slot < lives_.size(); ++slot) {
      const auto [filled, last_read] = lives_[slot];
      for (std::size_t loop = filled; loop > 0 && loop < last_read; ++loop) {
        staging_.loops[loop].carried.push_back(slot);
      }
    }
    return std::move(staging_);
  }

 private:
  struct Life {
    std::size_t filled;
    std::size_t last_read;
  };

  std::size_t add_slot(const Value* value, std::size_t loop) {
    staging_.slots.push_back(value);
    lives_.push_back({.filled = loop, .last_read = 0});
    return lives_.size() - 1;
  }

  // Literals become slots too. `original` outlives the node, which is a copy of it.
  void rename(Node& node, const Node& original, std::span<const std::size_t> slots) {
    if (node.kind == Node::Kind::name) node.slot = slots[node.slot];
    if (node.kind == Node::Kind::literal) {
      node = {.kind = Node::Kind::name, .slot = add_slot(&original.value, 0)};
    }
    for (std::size_t at = 0; at < node.children.size(); ++at) {
      rename(node.children[at], original.children[at], slots);
    }
  }

  std::size_t loop_of(const Node& node) const {
    std::size_t loop = node.kind == Node::Kind::name ? lives_[node.slot].filled : 0;
    for (const Node& child : node.children) loop = std::max(loop, loop_of(child));
    return loop;
  }

  Piece make_piece(Node root, std::size_t loop, std::size_t target) {
    Piece piece{.syntax = {.root = std::move(root), .loop_variables = loop_variables_},
                .target = target};
    hoist(piece.syntax.root, loop, true, piece.reads);
    for (const std::size_t slot : piece.reads) {
      lives_[slot].last_read = std::max(lives_[slot].last_read, loop);
    }
    return piece;
  }

  void hoist(Node& node, std::size_t loop, bool may_move, std::vector<std::size_t>& reads) {
    if (may_move && !node.children.empty()) {
      if (const std::size_t outer = loop_of(node); outer < loop) {
        const std::size_t slot = add_slot(nullptr, outer);
        Piece piece = make_piece(std::move(node), outer, slot);
        staging_.loops[outer].results.push_back(std::move(piece));
        node = {.kind = Node::Kind::name, .slot = slot};
      }
    }
    if (node.kind == Node::Kind::name) reads.push_back(node.slot);
    // The parts of a comprehension may use its own variables.
    for (Node& child : node.children) {
      hoist(child, loop, may_move && node.kind != Node::Kind::comprehension, reads);
    }
  }

  std::span<const std::string> variables_;
  Scope scope_;
  Staging staging_;
  std::vector<Life> lives_;  // Of each slot.
  std::size_t loop_variables_ = 0;
};

}  // namespace

Staging stage(std::span<const Expression> conditions, std::span<const std::string> variables,
              const Scope& scope) {
  Stager stager(variables, scope);
  for (std::size_t index = 0; index < conditions.size(); ++index) {
    stager.add(conditions[index], index);
  }
  return stager.finish();
}

}  // namespace burnish
