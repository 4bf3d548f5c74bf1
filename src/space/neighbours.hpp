// The valid configurations that are one change away from another.
#pragma once

#include "space/kernel_space.hpp"

namespace burnish {

// One for each other value of each parameter, or for a sample of them where there are many. If
// that value alone would break a constraint, other parameters give way as little as they can.
std::vector<Positions> neighbours_of(const Positions& centre, const KernelSpace& space,
                                     Random& random);

}  // namespace burnish
