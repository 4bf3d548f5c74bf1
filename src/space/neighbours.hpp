// The valid configurations that are one change away from another.
#pragma once

#include "space/kernel_space.hpp"

namespace burnish {

// One for each other value of each parameter, or for a sample of them where there are many. If
// that value alone would break a constraint, other parameters give way as little as they can.
std::vector<Positions> neighbours_of(const Positions& centre, const KernelSpace& space,
                                     Random& random);

// As near the centre as can be found, with a value that none of `taken` has. Parameters with very
// many such values are passed over.
std::optional<Positions> neighbour_with_new_value(const Positions& centre,
                                                  std::span<const Positions> taken,
                                                  const KernelSpace& space, Random& random);

}  // namespace burnish
