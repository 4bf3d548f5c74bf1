// Arguments as both CUDA and our C++ entries take them: an array of pointers to their values.
#pragma once

#include "device/device.hpp"

namespace burnish {

// Keeps its storage between launches, so that a timed launch does not allocate.
class ArgumentPack {
 public:
  template <class AddressOf>
  void** pack(std::span<const Argument> arguments, AddressOf address_of) {
    words_.resize(arguments.size());
    pointers_.resize(arguments.size());
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      const auto* span = std::get_if<Span>(&arguments[at]);
      words_[at] = span != nullptr ? address_of(*span) : std::get<Scalar>(arguments[at]).bits;
      pointers_[at] = &words_[at];
    }
    return pointers_.data();
  }

 private:
  std::vector<std::uint64_t> words_;
  std::vector<void*> pointers_;
};

}  // namespace burnish
