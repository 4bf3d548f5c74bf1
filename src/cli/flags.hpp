// Turns what the user typed into values. Each throws an InputError that names the flag.
#pragma once

#include "cli/commands.hpp"
#include "recipe/problem.hpp"

namespace burnish::cli {

std::uint64_t parse_count(const char* flag, const std::string& text, std::uint64_t least = 1,
                          std::uint64_t most = ~std::uint64_t{0});
double parse_fraction(const char* flag, const std::string& text);
Seconds parse_time(const char* flag, const std::string& text);
// The position of the word among `words`.
std::size_t parse_word(const char* flag, const std::string& text,
                       const std::vector<std::string>& words);

Selection selection_of(const ProblemFlags& flags);

}  // namespace burnish::cli
