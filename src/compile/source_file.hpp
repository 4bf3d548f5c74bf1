// What the preprocessor would look at in a source file: its directives and its words.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace burnish {

struct SourceLine {  // A directive, or all the code between two of them.
  enum class Kind : std::uint8_t {
    code,
    open_branch,  // #if, #ifdef and #ifndef.
    next_branch,  // #elif and #else.
    close_branch,
    define,  // #define and #undef.
    include,
  };

  Kind kind = Kind::code;
  std::vector<std::string> tokens{};  // A branch's are its condition, as #if would spell it.
  std::string header{};               // With its opening '<' or '"'. Empty if a macro names it.
};

// Of the token, blank or comment at the start of `text`, which is not empty.
std::size_t lexeme_length(std::string_view text);

std::string with_plain_line_ends(std::string_view text);

// Comments are dropped. Words inside strings are kept, since _Pragma expands them.
std::vector<SourceLine> scan_source(std::string_view text);

// The value of a macro, if it is known to be defined.
using MacroLookup = std::function<std::optional<std::string_view>(const std::string& name)>;

// Nothing, unless the condition is made of known integers, comparisons and logic alone.
std::optional<bool> evaluate_condition(const std::vector<std::string>& tokens,
                                       const MacroLookup& lookup);

}  // namespace burnish
