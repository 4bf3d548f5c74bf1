// Learns the parameter types of C++ and CUDA entries from the compiler itself.
#pragma once

#include <string_view>

#include "plan/program.hpp"

namespace burnish {

std::string_view entry_support();  // Goes ahead of the user's source.

// Goes after it. `attributes` must keep the variable in the binary.
std::string signature_definition(std::size_t index, const std::string& entry,
                                 std::string_view attributes);

std::optional<std::vector<ParameterType>> read_signature(std::string_view code, std::size_t index);

}  // namespace burnish
