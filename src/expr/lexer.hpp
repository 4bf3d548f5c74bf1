// Splits an expression into Python's tokens.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "expr/value.hpp"

namespace burnish {

struct Token {
  enum class Kind : std::uint8_t { literal, name, symbol, end };  // A keyword is a symbol.

  Kind kind = Kind::end;
  std::string_view text{};
  Value value{};
};

// Ends with an `end` token. A dotted name such as device.cores is one token.
std::vector<Token> tokenize(std::string_view text);

bool is_identifier_character(char c);
bool is_identifier(std::string_view text);
bool is_reserved_word(std::string_view word);

}  // namespace burnish
