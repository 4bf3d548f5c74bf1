// The tokens of a C, C++, CUDA or OpenCL source, with their places.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace burnish::probe {

struct Token {
  enum class Kind : std::uint8_t { word, number, symbol, pragma };

  Kind kind = Kind::symbol;
  std::string_view text{};
  std::size_t offset = 0;

  std::size_t end() const { return offset + text.size(); }
};

inline bool is_among(std::string_view text, std::initializer_list<std::string_view> options) {
  return std::ranges::find(options, text) != options.end();
}

// A #pragma is one token. Of other directives only a #define's body is kept, between two empty
// tokens. Comments are dropped.
std::vector<Token> tokens_of(std::string_view source);

// The position of the bracket that pairs with the one at `at`, either way; `at` if there is none.
std::size_t partner_of(const std::vector<Token>& tokens, std::size_t at);

}  // namespace burnish::probe
