// A strict build shows faults inside a kernel that guard pages cannot: it traps on an index outside
// one of the kernel's own arrays and, on PoCL, runs work-items in the opposite order.
#pragma once

#include "compile/drafter.hpp"

namespace burnish::probe {

bool has_strict_build(const DeviceInfo& device);

// The configuration's draft, with the edits, made strict.
Draft draft_strictly(Drafter& drafter, const Configuration& configuration,
                     std::span<const SourceEdit> edits);

// Wraps each use of an array that is declared __shared__ or __local with a size.
std::string with_checked_indices(std::string_view source);

}  // namespace burnish::probe
