// The OpenCL backend. A binary is what the driver gave for a built program.
#pragma once

#include "device/device.hpp"

namespace burnish {

std::vector<DeviceInfo> list_opencl_devices();
int opencl_device_of(Attachment attachment);  // Of its queue.
std::unique_ptr<Device> open_opencl_device(const DeviceInfo& info,
                                           std::optional<Attachment> attachment);

}  // namespace burnish
