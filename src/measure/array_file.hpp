// A buffer's contents in a file: NumPy's .npy, or raw elements in row-major order.
#pragma once

#include "recipe/recipe.hpp"

namespace burnish {

// Converts from the file's type and order. Throws an InputError if shapes or values do not fit.
void read_array(const DataFile& file, const PlannedBuffer& buffer, std::span<std::byte> contents);

// `elements` are in row-major order. NumPy has no bf16, so that is widened to f32.
void write_npy(std::ostream& out, const PlannedBuffer& buffer, std::string_view elements);
std::size_t npy_bytes(const PlannedBuffer& buffer);

}  // namespace burnish
