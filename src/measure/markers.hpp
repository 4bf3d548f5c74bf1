// The values that show where a kernel did not write, and where it should not have.
#pragma once

#include "plan/plan.hpp"

namespace burnish {

// What outputs hold before a run. NaN shows any arithmetic on them; max and min drop a NaN, and so
// need the other two. No integer is close to all three.
enum class Poison : std::uint8_t { invalid, high, low };

// `peak` is the largest magnitude that belongs in the buffer.
Scalar poison_value(ElementType type, Poison poison, double peak);

// For the bands around a buffer and the gaps within it. Buffers differ, so that copying one's band
// to another's shows.
Scalar guard_value(const PlannedBuffer& buffer, std::size_t index);

}  // namespace burnish
