#include "probe/slips.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "core/format.hpp"
#include "probe/tokens.hpp"

namespace burnish::probe {
namespace {

using Rule = std::tuple<std::string_view, std::string_view, std::string_view>;  // From, to, kind.

// For operators between two values.
constexpr auto operator_rules = std::to_array<Rule>(
    {{"<", "<=", "one-more"},      {"<", "+ 1 <", "one-fewer"},  {"<=", "<", "one-fewer"},
     {"<=", "- 1 <=", "one-more"}, {">", ">=", "one-more"},      {">", "- 1 >", "one-fewer"},
     {">=", ">", "one-fewer"},     {">=", "+ 1 >=", "one-more"}, {"==", "!=", "swapped"},
     {"!=", "==", "swapped"},      {"&&", "||", "swapped"},      {"||", "&&", "swapped"},
     {"+", "-", "swapped"},        {"-", "+", "swapped"},        {"*", "+", "swapped"},
     {"/", "*", "swapped"},        {"%", "/", "swapped"},        {"<<", ">>", "swapped"},
     {">>", "<<", "swapped"},      {"&", "|", "swapped"},        {"|", "&", "swapped"},
     {"^", "|", "swapped"},        {"+=", "-=", "swapped"},      {"-=", "+=", "swapped"},
     {"*=", "+=", "swapped"},      {"/=", "*=", "swapped"},      {"+=", "=", "dropped-term"},
     {"-=", "=", "dropped-term"}});

class SlipFinder {
 public:
  explicit SlipFinder(std::string_view source) : tokens_(tokens_of(source)) {}

  std::vector<Slip> find(const std::set<std::string>& unused) && {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const Token& token = tokens_[at];
      if (token.kind == Token::Kind::word && unused.contains(std::string(token.text))) {
        at = end_of_definition(at);
      }
      if (token.text == "static_assert" && text_at(at + 1) == "(") at = partner_of(tokens_, at + 1);
      if (token.text == "<") at = end_of_template_arguments(at);
      if (&token == &tokens_[at]) mutate(at);
    }
    return std::move(slips_);
  }

 private:
  std::string_view text_at(std::size_t at) const {
    return at < tokens_.size() ? tokens_[at].text : "";
  }

  // Both give `at` if no such thing starts there.
  std::size_t end_of_definition(std::size_t at) const {
    if (text_at(at + 1) != "(" ||
        is_among(text_at(at), {"if", "for", "while", "switch", "catch", "constexpr"})) {
      return at;
    }
    const std::size_t body = partner_of(tokens_, at + 1) + 1;
    const bool has_type = at > 0 && tokens_[at - 1].kind == Token::Kind::word;
    return has_type && text_at(body) == "{" ? partner_of(tokens_, body) : at;
  }
  std::size_t end_of_template_arguments(std::size_t at) const {
    constexpr std::size_t longest = 40;
    std::size_t depth = 0;
    for (std::size_t place = at; place < std::min(at + longest, tokens_.size()); ++place) {
      const std::string_view text = text_at(place);
      if (is_among(text, {"", ";", "&&", "||", "?", "{", ")", "]"})) break;
      if (is_among(text, {"(", "["})) place = partner_of(tokens_, place);
      if (text == "<") ++depth;
      if (text == ">" || text == ">>") depth -= std::min(depth, text.size());
      if (depth == 0) return place;
    }
    return at;
  }

  bool is_binary(std::size_t at) const {
    if (at == 0 || at + 1 == tokens_.size()) return false;
    const Token& before = tokens_[at - 1];
    if (is_among(before.text, {"return", "case", "else", "operator", "const", "void", "auto",
                               "float", "double", "int", "char"})) {
      return false;
    }
    // `T* p` and `T &r` declare.
    const bool is_lopsided =
        (before.end() == tokens_[at].offset) != (tokens_[at].end() == tokens_[at + 1].offset);
    if (is_lopsided && is_among(text_at(at), {"*", "&", "&&"})) return false;
    return before.kind == Token::Kind::word || before.kind == Token::Kind::number ||
           is_among(before.text, {")", "]"});
  }

  // The last token of the term that follows a + or a -.
  std::size_t end_of_term(std::size_t at) const {
    std::size_t last = at;
    for (std::size_t next = at + 1; next < tokens_.size(); next = last + 1) {
      const Token& token = tokens_[next];
      const bool goes_on =
          token.kind == Token::Kind::word || token.kind == Token::Kind::number ||
          is_among(token.text, {"(", "[", "*", "/", "%", ".", "->", "::", "++", "--", "!", "~"}) ||
          (is_among(token.text, {"+", "-"}) && !is_binary(next)) ||
          (token.text == "<" && end_of_template_arguments(next) > next);
      if (!goes_on) break;
      last = token.text == "<" ? end_of_template_arguments(next)
                               : std::max(next, partner_of(tokens_, next));
    }
    return last;
  }

  void add(std::size_t first, std::size_t last, std::string replacement, std::string_view kind) {
    slips_.push_back({.offset = tokens_[first].offset,
                      .length = tokens_[last].end() - tokens_[first].offset,
                      .replacement = std::move(replacement),
                      .kind = std::string(kind)});
  }

  void mutate_call(std::size_t at) {
    const std::string name(text_at(at));
    if (is_among(name, {"__syncthreads", "__syncwarp", "__threadfence", "__threadfence_block",
                        "barrier", "work_group_barrier", "sub_group_barrier", "mem_fence"})) {
      const std::size_t close = partner_of(tokens_, at + 1);
      if (text_at(close + 1) != "{") add(at, close, "(void)0", "dropped-barrier");
    }
    if (is_among(name, {"min", "fmin", "fminf"})) {
      add(at, at, replaced(name, "min", "max"), "swapped");
    }
    if (is_among(name, {"max", "fmax", "fmaxf"})) {
      add(at, at, replaced(name, "max", "min"), "swapped");
    }
  }

  void mutate(std::size_t at) {
    const Token& token = tokens_[at];
    if (token.kind == Token::Kind::number) {
      add(at, at, formatted("({} + 1)", token.text), "one-more");
    }
    if (token.kind == Token::Kind::word && text_at(at + 1) == "(") mutate_call(at);
    if (token.kind == Token::Kind::pragma) {
      const std::vector<Token> words = tokens_of(token.text.substr(1));
      if (words.size() > 2 && words[1].text == "omp" &&
          is_among(words[2].text, {"barrier", "atomic", "critical"})) {
        add(at, at, "", "dropped-barrier");
      }
    }
    if (token.kind != Token::Kind::symbol || !is_binary(at)) return;
    for (const auto& [from, to, kind] : operator_rules) {
      if (from == token.text) add(at, at, std::string(to), kind);
    }
    if (is_among(token.text, {"+", "-"})) add(at, end_of_term(at), "", "dropped-term");
  }

  std::vector<Token> tokens_;
  std::vector<Slip> slips_;
};

}  // namespace

std::set<std::string> lone_words(std::span<const std::string> sources) {
  std::map<std::string_view, int> counts;
  for (const std::string& source : sources) {
    for (const Token& token : tokens_of(source)) ++counts[token.text];
  }
  std::set<std::string> lone;
  if (counts.contains("##")) return lone;  // Any name may be put together.
  for (const auto& [word, count] : counts) {
    if (count == 1) lone.emplace(word);
  }
  return lone;
}

std::vector<Slip> slips_in(std::string_view source, const std::set<std::string>& unused) {
  return SlipFinder(source).find(unused);
}

}  // namespace burnish::probe
