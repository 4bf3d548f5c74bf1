// The CUDA backend, on the driver API. A binary is a cubin.
#pragma once

#include "device/device.hpp"

namespace burnish {

std::vector<DeviceInfo> list_cuda_devices();
std::unique_ptr<Device> open_cuda_device(const DeviceInfo& info);

}  // namespace burnish
