// A winner as a C header: its parameters as the macros that its kernel was compiled with.
#pragma once

#include <iosfwd>

#include "store/store.hpp"

namespace burnish {

// Every macro's name starts with the prefix.
void write_header(std::ostream& out, const StoredProblem& problem, const Trial& winner,
                  const std::string& prefix);

}  // namespace burnish
