#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "compile/source_file.hpp"

namespace burnish {
namespace {

// C's precedence differs from Python's, so this is not the recipes' evaluator.
class ConditionReader {
 public:
  ConditionReader(const std::vector<std::string>& tokens, const MacroLookup& lookup)
      : tokens_(tokens), lookup_(&lookup) {}

  std::optional<bool> read() {
    const std::int64_t value = binary(0);
    return is_known_ && tokens_.empty() ? std::optional(value != 0) : std::nullopt;
  }

 private:
  static constexpr std::array<std::array<std::string_view, 4>, 4> levels{
      {{"||"}, {"&&"}, {"==", "!="}, {"<", "<=", ">", ">="}}};

  static bool apply(std::string_view symbol, std::int64_t a, std::int64_t b) {
    if (symbol == "||") return a != 0 || b != 0;
    if (symbol == "&&") return a != 0 && b != 0;
    if (symbol == "!=") return a != b;
    if (a == b) return symbol.ends_with('=');
    return symbol[0] == (a < b ? '<' : '>');
  }

  std::string take() {
    is_known_ = is_known_ && !tokens_.empty();
    if (!is_known_) return "";
    std::string token = tokens_.front();
    tokens_ = tokens_.subspan(1);
    return token;
  }

  std::int64_t binary(std::size_t level) {
    if (level == levels.size()) return operand();
    std::int64_t value = binary(level + 1);
    while (is_known_ && !tokens_.empty() &&
           std::ranges::find(levels.at(level), tokens_.front()) != levels.at(level).end()) {
      const std::string symbol = take();
      value = apply(symbol, value, binary(level + 1)) ? 1 : 0;
    }
    return value;
  }

  void expect_close() { is_known_ = take() == ")"; }

  std::int64_t operand() {
    const std::string token = take();
    if (token == "!") return operand() == 0 ? 1 : 0;
    if (token == "(") {
      const std::int64_t value = binary(0);
      expect_close();
      return value;
    }
    if (token == "defined") {
      const std::string next = take();
      const bool is_defined = (*lookup_)(next == "(" ? take() : next).has_value();
      if (next == "(") expect_close();
      // Any other macro may be the compiler's or the source's.
      is_known_ = is_known_ && is_defined;
      return 1;
    }
    const std::string_view digits = (*lookup_)(token).value_or(token);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    const bool is_octal = digits.size() > 1 && digits[0] == '0';
    is_known_ = is_known_ && error == std::errc() && end == digits.end() && !is_octal;
    return value;
  }

  std::span<const std::string> tokens_;
  const MacroLookup* lookup_;
  bool is_known_ = true;
};

}  // namespace

std::optional<bool> evaluate_condition(const std::vector<std::string>& tokens,
                                       const MacroLookup& lookup) {
  constexpr std::size_t longest_condition = 200;
  if (tokens.size() > longest_condition) return std::nullopt;
  return ConditionReader(tokens, lookup).read();
}

}  // namespace burnish
