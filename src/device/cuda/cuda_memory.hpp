// Memory on a CUDA device.
#pragma once

#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace burnish::cuda {

// As it stands, a view that owns nothing.
struct CudaMemory : Memory {
  Address address = 0;
};

// With unmapped addresses on both sides, if the device has virtual memory management.
std::unique_ptr<Memory> allocate_on(int device, std::size_t bytes, Flank flank);

inline Address address_of(Span span) {
  return span.memory == nullptr ? 0 : static_cast<CudaMemory*>(span.memory)->address + span.offset;
}

}  // namespace burnish::cuda
