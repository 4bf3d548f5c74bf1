// The expressions by which the runtime tells what a shape or a device may be given.
#pragma once

#include "bundle/nominee.hpp"

namespace burnish::bundle {

// The dimensions' ranges and multiples.
std::vector<Expression> requirements_of(const Recipe& recipe);

// One of these must hold.
std::vector<Expression> offered_for(const Nominee& nominee, std::span<const Site> sites);

// All must: the kernel's own, and what its code and its launches take for granted.
std::vector<Expression> constraints_on(const Nominee& nominee, const Program& program,
                                       const Problem& home);

}  // namespace burnish::bundle
