#include "probe/tokens.hpp"

#include <cctype>

#include "compile/source_file.hpp"
#include "expr/lexer.hpp"

namespace burnish::probe {
namespace {

bool starts_number(std::string_view text) {
  const std::size_t at = text.starts_with('.') ? 1 : 0;
  return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
}

std::size_t token_length(std::string_view text) {
  if (starts_number(text)) {
    std::size_t length = 1;
    const auto continues = [&](char c) {
      const bool follows_exponent =
          std::string_view("eEpP").find(text[length - 1]) != std::string_view::npos;
      return is_identifier_character(c) || c == '.' || c == '\'' ||
             ((c == '+' || c == '-') && follows_exponent);
    };
    while (length < text.size() && continues(text[length])) ++length;
    return length;
  }
  for (const std::string_view symbol : {"<<=", ">>=", "<=>", "...", "\\\n", "->", "::", "++", "--",
                                        "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="}) {
    if (text.starts_with(symbol)) return symbol.size();
  }
  return lexeme_length(text);
}

std::vector<Token> take_line(std::string_view source, std::size_t& offset) {
  std::vector<Token> line;
  while (offset < source.size()) {
    const std::string_view text = source.substr(offset, token_length(source.substr(offset)));
    const std::size_t start = offset;
    offset += text.size();
    if (text == "\n") break;
    if (static_cast<unsigned char>(text[0]) <= ' ' || text[0] == '\\' || text.starts_with("//") ||
        text.starts_with("/*")) {
      continue;
    }
    Token::Kind kind = is_identifier_character(text[0]) ? Token::Kind::word : Token::Kind::symbol;
    if (starts_number(text)) kind = Token::Kind::number;
    line.push_back({.kind = kind, .text = text, .offset = start});
  }
  return line;
}

}  // namespace

std::vector<Token> tokens_of(std::string_view source) {
  std::vector<Token> tokens;
  for (std::size_t offset = 0; offset < source.size();) {
    const std::vector<Token> line = take_line(source, offset);
    if (line.empty() || line[0].text != "#") {
      tokens.insert(tokens.end(), line.begin(), line.end());
    } else if (line.size() > 2 && line[1].text == "pragma") {
      const std::size_t start = line[0].offset;
      tokens.push_back({.kind = Token::Kind::pragma,
                        .text = source.substr(start, line.back().end() - start),
                        .offset = start});
    } else if (line.size() > 3 && line[1].text == "define") {
      const bool has_parameters = line[3].text == "(" && line[3].offset == line[2].end();
      const std::size_t body = has_parameters ? partner_of(line, 3) + 1 : 3;
      tokens.push_back({.offset = line[2].offset});
      tokens.insert(tokens.end(), line.begin() + static_cast<std::ptrdiff_t>(body), line.end());
      tokens.push_back({.offset = line.back().end()});
    }
  }
  return tokens;
}

std::size_t partner_of(const std::vector<Token>& tokens, std::size_t at) {
  constexpr std::string_view brackets = "()[]{}";
  const std::string_view own = tokens[at].text;
  const std::size_t which = own.size() == 1 ? brackets.find(own) : std::string_view::npos;
  if (which == std::string_view::npos) return at;
  const std::string_view other = brackets.substr(which ^ 1, 1);
  int depth = 0;
  for (std::size_t place = at; place < tokens.size(); which % 2 == 0 ? ++place : --place) {
    if (tokens[place].text == own) ++depth;
    if (tokens[place].text == other && --depth == 0) return place;
  }
  return at;
}

}  // namespace burnish::probe
