// Text for people: fmt's syntax, and the units and lists that messages share.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

namespace burnish {

// fmt is compiled once, behind this call, so that the command needs no shared copy of it.
std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

template <class... Arguments>
std::string formatted(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return format_erased(pattern, fmt::make_format_args(arguments...));
}

std::string joined(std::span<const std::string> parts, std::string_view separator = ", ");
std::vector<std::string> split(std::string_view text, char separator);  // Drops empty parts.
std::string_view trimmed(std::string_view text);
std::string_view without_mark(std::string_view text);  // UTF-8's byte-order mark.
std::string lowercase(std::string text);               // Of ASCII letters.
std::string replaced(std::string text, std::string_view from, std::string_view to);

// "1 trial", "2 trials".
std::string counted(std::uint64_t count, std::string_view noun);
std::string format_time(Seconds time);
std::string format_bytes(std::uint64_t bytes);

// Quoted, if a shell would otherwise read it as more than one plain word.
std::string shell_word(const std::string& text);

// Cuts text that a candidate produced to `limit` bytes, and blanks what could steer a terminal.
std::string printable(std::string_view text, std::size_t limit);

}  // namespace burnish
