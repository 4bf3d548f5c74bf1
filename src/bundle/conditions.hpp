// The expressions by which the runtime tells what a shape or a device may be given.
#pragma once

#include "bundle/nominee.hpp"

namespace burnish::bundle {

// Code that no check reached must not ship. Where a stage's or a buffer's `when` went only one way
// in them all, the nominee is kept to that, and likewise to the alternatives that they saw.
void limit_to_branches_taken(Nominee& nominee, std::span<const Site> sites);

// The dimensions' ranges and multiples, and that no buffer is empty.
std::vector<Expression> requirements_of(const Recipe& recipe);

// One of these must hold.
std::vector<Expression> offered_for(const Nominee& nominee, std::span<const Site> sites);

// All must: the kernel's own, and what its code and its launches take for granted.
std::vector<Expression> constraints_on(const Nominee& nominee, const Program& program,
                                       const Problem& home);

}  // namespace burnish::bundle
