#include "recipe/shorthands.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "expr/lexer.hpp"
#include "expr/syntax.hpp"

namespace burnish {
namespace {

// A loop's variable would hide the shorthand, or capture a name in its meaning.
void refuse_capture(const Expression& expression, std::span<const Token> tokens,
                    const Shorthand& shorthand) {
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const std::string_view variable = tokens[at].text;
    if (tokens[at - 1].text == "for" &&
        (variable == shorthand.name || shorthand.meaning.mentions(variable))) {
      expression.fail(formatted("the loop's '{}' clashes with shorthand '{}'; rename it", variable,
                                shorthand.name));
    }
  }
}

}  // namespace

const Shorthand* find_shorthand(std::span<const Shorthand> shorthands, std::string_view name) {
  const auto found = std::ranges::find(shorthands, name, &Shorthand::name);
  return found == shorthands.end() ? nullptr : &*found;
}

Expression spelled_out(const Expression& expression, std::span<const Shorthand> shorthands) {
  const auto is_used = [&](const Shorthand& each) { return expression.mentions(each.name); };
  if (std::ranges::none_of(shorthands, is_used)) return expression;

  const std::vector<Token> tokens = tokenize(expression.text());
  std::string text;
  std::string_view rest = expression.text();
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const std::string_view word = tokens[at].text;
    const bool is_value = tokens[at].kind == Token::Kind::name && tokens[at + 1].text != "(";
    const Shorthand* shorthand = is_value ? find_shorthand(shorthands, word) : nullptr;
    if (shorthand == nullptr) continue;
    if (shorthand->is_struct) {
      expression.fail(
          formatted("'{}' is a struct, which can only stand alone as an argument", word));
    }
    refuse_capture(expression, tokens, *shorthand);
    if (tokens.size() == 2) return {shorthand->meaning.text(), expression.where()};
    const std::string_view before(rest.begin(), word.begin());
    text += formatted("{}({})", before, shorthand->meaning.text());
    rest.remove_prefix(before.size() + word.size());
    if (text.size() > max_expression_length) {
      expression.fail(formatted("with its shorthands spelled out, it is longer than {} bytes",
                                max_expression_length));
    }
  }
  return {text.append(rest), expression.where()};
}

}  // namespace burnish
