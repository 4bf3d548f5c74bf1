// Code that is loaded in a CUDA context.
#pragma once

#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace burnish::cuda {

std::unique_ptr<Module> load_module(std::string_view cubin_or_ptx);

// The handle of one of such a module's functions, made ready for that geometry.
Handle ready_for(Function& function, const Geometry& geometry, const DeviceInfo& device);

}  // namespace burnish::cuda
