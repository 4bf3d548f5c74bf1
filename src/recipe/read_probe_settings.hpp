// Reads a recipe's `adapter_policy`, `bounds` and `[[mutation]]` tables.
#pragma once

#include "recipe/field.hpp"

namespace burnish {

ProbeSettings read_probe_settings(const Field& root, std::span<const std::string> kernels);

}  // namespace burnish
