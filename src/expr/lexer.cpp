#include "expr/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <numbers>
#include <optional>

#include "core/format.hpp"

namespace burnish {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::optional<Value> named_constant(std::string_view word) {
  if (word == "True" || word == "true") return Value(true);
  if (word == "False" || word == "false") return Value(false);
  if (word == "inf") return Value(std::numeric_limits<double>::infinity());
  if (word == "nan") return Value(std::numeric_limits<double>::quiet_NaN());
  if (word == "pi") return Value(std::numbers::pi);
  return std::nullopt;
}

bool is_keyword(std::string_view word) {
  constexpr auto keywords =
      std::to_array<std::string_view>({"and", "or", "not", "if", "else", "in", "for"});
  return std::ranges::find(keywords, word) != keywords.end();
}

std::size_t dotted_word_length(std::string_view text, std::size_t from = 0) {
  while (from < text.size() && (is_identifier_character(text[from]) || text[from] == '.')) ++from;
  return from;
}

Token read_word(std::string_view text) {
  const std::string_view word = text.substr(0, dotted_word_length(text));
  if (const auto constant = named_constant(word)) {
    return {.kind = Token::Kind::literal, .text = word, .value = *constant};
  }
  return {.kind = is_keyword(word) ? Token::Kind::symbol : Token::Kind::name, .text = word};
}

template <class Number, class... Format>
Value parse_number(std::string_view digits, std::string_view word, Format... format) {
  Number number{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, format...);
  if (error == std::errc::result_out_of_range) {
    throw ValueError(formatted("overflow: {} does not fit in 64 bits", word));
  }
  if (error != std::errc() || end != digits.end()) {
    throw ValueError(formatted("'{}' is not a number", word));
  }
  return Value(number);
}

Token read_number(std::string_view text) {
  int base = 10;
  if (text.starts_with("0x") || text.starts_with("0X")) base = 16;
  if (text.starts_with("0o") || text.starts_with("0O")) base = 8;
  if (text.starts_with("0b") || text.starts_with("0B")) base = 2;
  std::size_t length = dotted_word_length(text);
  const bool has_signed_exponent = base == 10 && length < text.size() &&
                                   (text[length - 1] == 'e' || text[length - 1] == 'E') &&
                                   (text[length] == '-' || text[length] == '+');
  if (has_signed_exponent) length = dotted_word_length(text, length + 1);

  const std::string_view word = text.substr(0, length);
  const std::string digits = replaced(std::string(word.substr(base == 10 ? 0 : 2)), "_", "");
  const bool is_real = base == 10 && digits.find_first_of(".eE") != std::string::npos;
  return {.kind = Token::Kind::literal,
          .text = word,
          .value = is_real ? parse_number<double>(digits, word)
                           : parse_number<std::int64_t>(digits, word, base)};
}

Token read_string(std::string_view text) {
  std::string contents;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0]) {
      return {
          .kind = Token::Kind::literal, .text = text.substr(0, at + 1), .value = Value(contents)};
    }
    const bool is_escape = text[at] == '\\';
    if (is_escape) ++at;
    if (is_escape && text.find_first_of("\\'\"", at) != at) {
      throw ValueError("in a string, a backslash may stand only before a quote or a backslash");
    }
    contents += text[at];
  }
  throw ValueError("a string has no closing quote");
}

Token read_symbol(std::string_view text) {
  if (text.starts_with("&&")) throw ValueError("write 'and' for '&&', as in Python");
  if (text.starts_with("||")) throw ValueError("write 'or' for '||', as in Python");
  for (const std::string_view pair : {"**", "//", "<<", ">>", "<=", ">=", "==", "!="}) {
    if (text.starts_with(pair)) return {.kind = Token::Kind::symbol, .text = pair};
  }
  if (text[0] == '!') throw ValueError("write 'not' for '!', as in Python");
  if (text[0] == '=') throw ValueError("write '==' to compare");
  if (text.find_first_of("+-*/%&|^~<>()[],") != 0) {
    throw ValueError(formatted("unexpected character at '{}'", printable(text, 20)));
  }
  return {.kind = Token::Kind::symbol, .text = text.substr(0, 1)};
}

Token read_token(std::string_view text) {
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return read_number(text);
  }
  if (is_identifier_character(text[0])) return read_word(text);
  if (text[0] == '\'' || text[0] == '"') return read_string(text);
  return read_symbol(text);
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (text = trimmed(text); !text.empty();
       text = trimmed(text.substr(tokens.back().text.size()))) {
    tokens.push_back(read_token(text));
  }
  tokens.emplace_back();
  return tokens;
}

bool is_identifier_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_identifier_character);
}

bool is_reserved_word(std::string_view word) {
  return is_keyword(word) || named_constant(word).has_value();
}

}  // namespace burnish
