// Lists of values for dimensions or parameters, and their combinations.
#pragma once

#include "recipe/problem.hpp"

namespace burnish {

// NAME=A,B,C, as the user typed it.
struct Sweep {
  std::string name{};
  std::vector<std::string> values{};
};

// The last sweep changes fastest. More than `most` is an InputError that calls them `noun`s.
std::vector<std::vector<Assignment>> combinations_of(std::span<const Sweep> sweeps,
                                                     std::size_t most, std::string_view noun);

}  // namespace burnish
