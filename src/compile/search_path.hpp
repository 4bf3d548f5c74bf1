// Where a unit's headers and libraries may be, by its options and its parameters' values.
#pragma once

#include "compile/unit.hpp"

namespace burnish {

SearchPath search_path_of(const Unit& unit, const Macros& macros, const Toolchain& toolchain);

}  // namespace burnish
