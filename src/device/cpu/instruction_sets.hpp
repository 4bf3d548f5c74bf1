// The extensions to a CPU's base instructions that compiled code can need.
#pragma once

#include <string>
#include <vector>

namespace burnish {

// Each goes by the macro that a compiler defines when it may use it, such as "__AVX2__".
std::vector<std::string> known_instruction_sets();
// Those that this CPU has, and whose registers the system saves.
std::vector<std::string> usable_instruction_sets();

}  // namespace burnish
