// Memory on a CUDA device.
#pragma once

#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace burnish::cuda {

std::unique_ptr<Memory> allocate_plain(std::size_t bytes);
// With unmapped addresses on both sides. The device must have virtual memory management.
std::unique_ptr<Memory> allocate_fenced(int device, std::size_t bytes, Flank flank);

}  // namespace burnish::cuda
