#include "bundle/offer.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "expr/syntax.hpp"

namespace burnish::bundle {
namespace {

// Equal for parts of any two expressions that are written alike.
std::string spelling_of(const Node& node, const Syntax& syntax) {
  std::string text =
      formatted("{} {} {} {}(", static_cast<int>(node.kind), static_cast<int>(node.operation),
                node.kind == Node::Kind::name ? syntax.names[node.slot] : std::to_string(node.slot),
                node.function != nullptr ? std::string(node.function->name) : node.value.repr());
  for (const Comparison each : node.comparisons) text += formatted("{},", static_cast<int>(each));
  for (const Node& child : node.children) text += spelling_of(child, syntax);
  return text + ")";
}

// Looks for alternatives, and truths of the other open tests, under which all its claims stand.
class Supposer {
 public:
  Supposer(Scope known, std::vector<const Choice*> open_choices)
      : known_(std::move(known)), open_choices_(std::move(open_choices)) {}

  void claim(const Expression& condition, bool truth) { claims_.emplace_back(condition, truth); }
  bool is_consistent() { return is_consistent(known_, {}); }

 private:
  using Suppositions = std::map<std::string, bool>;  // By spelling.
  // A truth, or else what to settle next: a choice, or a test by its spelling.
  using Finding = std::variant<bool, const Choice*, std::string>;

  const Choice* open_choice_in(const Node& node, const Syntax& syntax, const Scope& scope) const {
    if (node.kind == Node::Kind::name && scope.find(syntax.names[node.slot]) == nullptr) {
      const auto found = std::ranges::find(open_choices_, syntax.names[node.slot], &Choice::name);
      return found == open_choices_.end() ? nullptr : *found;
    }
    for (const Node& child : node.children) {
      if (const Choice* choice = open_choice_in(child, syntax, scope)) return choice;
    }
    return nullptr;
  }

  Finding judge_test(const Node& node, const Syntax& syntax, const Scope& scope,
                     const Suppositions& supposed) const {
    if (const Choice* choice = open_choice_in(node, syntax, scope)) return choice;
    std::vector<const Value*> values;
    values.reserve(syntax.names.size());
    for (const std::string& name : syntax.names) values.push_back(scope.find(name));
    try {
      const Syntax part{
          .root = node, .names = syntax.names, .loop_variables = syntax.loop_variables};
      return evaluate(part, values).truthy();
    } catch (const ValueError&) {
      std::string spelling = spelling_of(node, syntax);
      const auto found = supposed.find(spelling);
      return found == supposed.end() ? Finding(std::move(spelling)) : Finding(found->second);
    }
  }

  Finding judge(const Node& node, const Syntax& syntax, const Scope& scope,
                const Suppositions& supposed) const {
    const auto judge_child = [&](std::size_t at) {
      return judge(node.children[at], syntax, scope, supposed);
    };
    if (node.kind == Node::Kind::logical_not) {
      const Finding inner = judge_child(0);
      return std::holds_alternative<bool>(inner) ? Finding(!std::get<bool>(inner)) : inner;
    }
    if (node.kind == Node::Kind::conditional) {
      const Finding test = judge_child(1);
      return std::holds_alternative<bool>(test) ? judge_child(std::get<bool>(test) ? 0 : 2) : test;
    }
    if (node.kind != Node::Kind::logical_and && node.kind != Node::Kind::logical_or) {
      return judge_test(node, syntax, scope, supposed);
    }
    const bool decisive = node.kind == Node::Kind::logical_or;
    Finding whole = !decisive;
    for (std::size_t at = 0; at < node.children.size(); ++at) {
      Finding part = judge_child(at);
      if (part == Finding(decisive)) return part;
      if (std::holds_alternative<bool>(whole)) whole = std::move(part);
    }
    return whole;
  }

  bool is_consistent(const Scope& scope, const Suppositions& supposed) {
    constexpr int most_steps = 4096;
    if (++steps_ > most_steps) return true;
    Finding open = true;
    for (const auto& [condition, truth] : claims_) {
      Finding finding = judge(condition.syntax().root, condition.syntax(), scope, supposed);
      if (finding == Finding(!truth)) return false;
      if (std::holds_alternative<bool>(open)) open = std::move(finding);
    }
    if (const auto* choice = std::get_if<const Choice*>(&open)) {
      return std::ranges::any_of((*choice)->alternatives, [&](const Value& alternative) {
        Scope narrower(&scope);
        narrower.set((*choice)->name, alternative);
        return is_consistent(narrower, supposed);
      });
    }
    const auto* test = std::get_if<std::string>(&open);
    return test == nullptr || std::ranges::any_of(std::array{true, false}, [&](bool truth) {
             Suppositions more = supposed;
             more[*test] = truth;
             return is_consistent(scope, more);
           });
  }

  Scope known_;
  std::vector<const Choice*> open_choices_;
  std::vector<std::pair<Expression, bool>> claims_;
  int steps_ = 0;
};

}  // namespace

bool is_left_open(const std::string& name, const Nominee& nominee, const Recipe& recipe) {
  if (nominee.shared.contains(name)) return true;
  const auto dimension = std::ranges::find(recipe.dimensions, name, &Dimension::name);
  if (dimension == recipe.dimensions.end()) return name.starts_with("device.");
  return !nominee.held.contains(name) || recipe.is_derived(*dimension);
}

bool may_be(bool truth, const Expression& condition, const Nominee& nominee, const Problem& home) {
  const Recipe& recipe = *home.recipe;
  Scope known(nullptr, nominee.configuration.parameters);
  for (const auto& [name, value] : home.shape) {
    if (!is_left_open(name, nominee, recipe)) known.set(name, value);
  }
  std::vector<const Choice*> open_choices;
  for (const Choice& choice : recipe.choices) {
    if (nominee.shared.contains(choice.name)) open_choices.push_back(&choice);
  }
  Supposer supposer(std::move(known), std::move(open_choices));
  supposer.claim(condition, truth);
  for (const Expression& constraint : nominee.configuration.kernel->constraints) {
    if (!constraint.is_callback()) supposer.claim(constraint, true);
  }
  for (const auto& [limit, why] : nominee.limits) supposer.claim({limit, condition.where()}, true);
  return supposer.is_consistent();
}

}  // namespace burnish::bundle
