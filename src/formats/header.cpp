#include "formats/header.hpp"

#include <algorithm>
#include <ostream>

#include "core/format.hpp"
#include "expr/expression.hpp"
#include "expr/lexer.hpp"

namespace burnish {
namespace {

// Users' text goes only into these, never into a comment. '?' could start a trigraph.
std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += is_plain ? std::string(1, static_cast<char>(c)) : formatted("\\{:03o}", c);
  }
  return literal + '"';
}

// Such as `wrap`, `unsigned int` or `1.5f`: what a kernel can use as code, and that can do no more.
bool is_plain_words(std::string_view text) {
  return std::ranges::all_of(
      text, [](char c) { return is_identifier_character(c) || c == ' ' || c == '.'; });
}

}  // namespace

void write_header(std::ostream& out, const StoredProblem& problem, const Trial& winner,
                  const std::string& prefix) {
  const auto define = [&](const std::string& name, const std::string& text) {
    if (!is_identifier(prefix + name)) {
      throw InputError(formatted("'{}' cannot name a macro", printable(prefix + name, 100)));
    }
    out << formatted("#define {}{} {}\n", prefix, name, text);
  };
  out << (problem.is_verified
              ? "/* The fastest configuration that passed Burnish's checks. */\n"
              : "/* UNVERIFIED: checked only against the kernel's own default configuration. */\n");
  define("BURNISH_RECIPE", string_literal(problem.recipe));
  define("BURNISH_KERNEL", string_literal(winner.kernel));
  define("BURNISH_DEVICE", string_literal(problem.device));
  define("BURNISH_DIMENSIONS", string_literal(format_assignments(problem.shape)));
  define("BURNISH_TIME_MS", Value(winner.time().count()).repr());
  define("BURNISH_VERIFIED", problem.is_verified ? "1" : "0");
  out << '\n';
  for (const auto& [name, value] : winner.parameters) {
    const std::string text = c_spelling(value);
    define(name, value.is_number() || is_plain_words(text) ? text : string_literal(text));
    const std::string flag = formatted("{}_{}", name, text);
    if (is_identifier(text) &&
        std::ranges::count(winner.parameters, flag, &NamedValue::name) == 0) {
      define(flag, "1");
    }
  }
}

}  // namespace burnish
