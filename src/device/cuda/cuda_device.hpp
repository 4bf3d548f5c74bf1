// The CUDA backend, on the driver API. A binary is a cubin.
#pragma once

#include "device/device.hpp"

namespace burnish {

std::vector<DeviceInfo> list_cuda_devices();
// Of the stream's context, else the given one, else this thread's; nothing if there is none.
std::optional<int> cuda_device_of(Attachment attachment);
std::unique_ptr<Device> open_cuda_device(const DeviceInfo& info,
                                         std::optional<Attachment> attachment);

}  // namespace burnish
