#include "compile/source_file.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "expr/lexer.hpp"

namespace burnish {
namespace {

using Kind = SourceLine::Kind;

std::size_t end_of(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

std::size_t word_length(std::string_view text) {
  const bool is_number = text[0] >= '0' && text[0] <= '9';
  std::size_t length = 1;
  while (length < text.size() &&
         (is_identifier_character(text[length]) || (is_number && text[length] == '\''))) {
    ++length;
  }
  return length;
}

// An apostrophe with no partner on its line, as in #error's text, ends with the line.
std::size_t quoted_length(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != text[0] && text[at] != '\n') {
    at += text[at] == '\\' ? 2 : 1;
  }
  return std::min(at < text.size() && text[at] == text[0] ? at + 1 : at, text.size());
}

using Lexemes = std::vector<std::string_view>;

Lexemes take_line(std::string_view& text) {
  Lexemes lexemes;
  while (!text.empty()) {
    const std::string_view lexeme = text.substr(0, lexeme_length(text));
    text.remove_prefix(lexeme.size());
    if (lexeme == "\n") break;
    const bool is_blank = static_cast<unsigned char>(lexeme[0]) <= ' ';
    if (!is_blank && !lexeme.starts_with("//") && !lexeme.starts_with("/*")) {
      lexemes.push_back(lexeme);
    }
  }
  return lexemes;
}

// Its words, every ##, and whole strings, which may name a header.
void add_words(std::string_view lexeme, std::vector<std::string>& tokens) {
  if (lexeme == "##" || lexeme[0] == '"') tokens.emplace_back(lexeme);
  while (!lexeme.empty()) {
    const std::size_t length = is_identifier_character(lexeme[0]) ? word_length(lexeme) : 0;
    if (length > 0) tokens.emplace_back(lexeme.substr(0, length));
    lexeme.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

std::string header_at(std::span<const std::string_view> lexemes) {
  if (lexemes.empty()) return "";
  if (lexemes[0][0] == '"') return std::string(lexemes[0].substr(0, lexemes[0].size() - 1));
  const auto close = std::ranges::find(lexemes, ">");
  if (lexemes[0] != "<" || close == lexemes.end()) return "";
  return {lexemes[0].begin(), close->begin()};
}

SourceLine read_branch(std::string_view name, std::span<const std::string_view> rest) {
  SourceLine line{.kind = name.starts_with("if") ? Kind::open_branch : Kind::next_branch};
  if (name == "else") line.tokens = {"1"};
  if (name.ends_with("def")) line.tokens = {"defined"};
  if (name.ends_with("ndef")) line.tokens = {"!", "defined"};
  line.tokens.insert(line.tokens.end(), rest.begin(), rest.end());
  return line;
}

void add_line(std::span<const std::string_view> lexemes, std::vector<SourceLine>& lines) {
  const std::string_view name = lexemes.size() > 1 && lexemes[0] == "#" ? lexemes[1] : "";
  if (!name.empty()) lexemes = lexemes.subspan(2);
  if (name.starts_with("if") || name.starts_with("el")) {
    // Whether a header exists is as much a dependency as what it holds.
    for (std::size_t at = 0; at + 2 < lexemes.size(); ++at) {
      const std::string header =
          lexemes[at] == "__has_include" ? header_at(lexemes.subspan(at + 2)) : "";
      if (!header.empty()) {
        lines.push_back({.kind = Kind::code});  // So that it is not taken for a leading include.
        lines.push_back({.kind = Kind::include, .header = header});
      }
    }
    lines.push_back(read_branch(name, lexemes));
    return;
  }
  if (name == "endif") {
    lines.push_back({.kind = Kind::close_branch});
  } else if (name == "define" || name == "undef") {
    lines.push_back({.kind = Kind::define});
  } else if (name.starts_with("include") || name == "import") {
    lines.push_back({.kind = Kind::include, .header = header_at(lexemes)});
    if (!lines.back().header.empty()) return;
  } else if (lines.empty() || lines.back().kind != Kind::code) {
    lines.push_back({.kind = Kind::code});
  }
  for (const std::string_view lexeme : lexemes) add_words(lexeme, lines.back().tokens);
}

}  // namespace

std::size_t lexeme_length(std::string_view text) {
  if (is_identifier_character(text[0])) {
    const std::size_t length = word_length(text);
    const std::string_view word = text.substr(0, length);
    const bool opens_raw_string =
        text.substr(length).starts_with('"') &&
        (word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R");
    if (!opens_raw_string) return length;
    const std::size_t body = end_of(text, "(", length);
    return end_of(text, formatted("){}\"", text.substr(length + 1, body - length - 2)), body);
  }
  if (text[0] == '"' || text[0] == '\'') return quoted_length(text);
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return end_of(text, "*/", 2);
  for (const std::string_view pair : {"##", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"}) {
    if (text.starts_with(pair)) return 2;
  }
  return 1;
}

std::string with_plain_line_ends(std::string_view text) {
  return replaced(replaced(std::string(text), "\r\n", "\n"), "\r", "\n");
}

std::vector<SourceLine> scan_source(std::string_view text) {
  const std::string spliced = replaced(with_plain_line_ends(text), "\\\n", "");
  std::vector<SourceLine> lines;
  for (std::string_view rest = spliced; !rest.empty();) {
    const Lexemes lexemes = take_line(rest);
    if (!lexemes.empty()) add_line(lexemes, lines);
  }
  return lines;
}

}  // namespace burnish
