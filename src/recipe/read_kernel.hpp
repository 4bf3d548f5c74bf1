// Reads a [kernel.NAME] table, or the [reference], which is a kernel without parameters.
#pragma once

#include "recipe/field.hpp"

namespace burnish {

// `recipe` holds all but the kernels.
Kernel read_kernel(const Field& table, const Recipe& recipe);
Kernel read_reference(const Field& table, const Recipe& recipe);

// The table's entries become shorthands of its document.
void read_shorthands(const Field& table);

// The key of a table's entry, if expressions and sources can use it as a name.
std::string declared_name(const Field& entry);

}  // namespace burnish
