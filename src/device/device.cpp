#include "device/device.hpp"

namespace burnish {

Call::Call(std::span<const Argument> arguments) : words_(arguments.size()) {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (const auto* span = std::get_if<Span>(&arguments[at])) spans_.emplace_back(at, *span);
    if (const auto* scalar = std::get_if<Scalar>(&arguments[at])) set(at, *scalar);
    pointers_.push_back(&words_[at]);
  }
}

}  // namespace burnish
