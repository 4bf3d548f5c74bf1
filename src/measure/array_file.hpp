// Reads a buffer's contents from a NumPy .npy file, or from raw elements in row-major order.
#pragma once

#include "recipe/recipe.hpp"

namespace burnish {

// Converts from the file's type and order. Throws an InputError if shapes or values do not fit.
void read_array(const DataFile& file, const PlannedBuffer& buffer, std::span<std::byte> contents);

}  // namespace burnish
