// Errors that end a command. A candidate's failure is not one of them: that is a Trial.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace burnish {

// A line of a file or, with no line, a flag or a whole file.
struct Location {
  std::string file;
  int line = 0;
};

// The user's error: where, what, and the fix.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Location& where, std::string_view message);
};

// The machine's error: a missing driver, a full disk.
class SystemError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws a SystemError for `errno`.
[[noreturn]] void throw_errno(std::string_view action);

// "unknown key 'tiel'; did you mean 'tile'?"
std::string unknown_name(std::string_view kind, std::string_view name,
                         std::span<const std::string> known);

}  // namespace burnish
