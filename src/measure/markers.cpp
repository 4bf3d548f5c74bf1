#include "measure/markers.hpp"

#include <algorithm>

namespace burnish {

Scalar poison_value(ElementType type, Poison poison, double peak) {
  const ElementTraits& traits = traits_of(type);
  if (poison == Poison::invalid) return repeat_pattern(type, traits.is_float ? 0xffff : 0x5a5a);
  Exact number = poison == Poison::high ? traits.highest : traits.lowest;
  if (traits.is_float) {
    // Far from any right value, yet near enough that adding one to it changes it.
    const Exact magnitude = std::min<Exact>(peak > 0 ? peak * 37.25L : 37.25L, traits.highest);
    number = poison == Poison::high ? magnitude : -magnitude;
  }
  return encode(type, number).value_or(Scalar());
}

Scalar guard_value(const PlannedBuffer& buffer, std::size_t index) {
  if (!is_float(buffer.type)) {
    return repeat_pattern(buffer.type, static_cast<std::uint16_t>(0xa5c3 + 0x0101 * (index % 32)));
  }
  // A NaN spoils whatever is computed from it; but x += y would leave one as it is.
  if (buffer.access == Access::read) {
    return repeat_pattern(buffer.type, static_cast<std::uint16_t>(0xfff9 + index % 6));
  }
  return encode(buffer.type, -0.0137L * static_cast<Exact>(index % 32 + 1)).value_or(Scalar());
}

}  // namespace burnish
