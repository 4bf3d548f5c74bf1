// The CPU backend. A binary is a shared object whose entries are `void entry(void* const*)`,
// taking the address of each argument.
#pragma once

#include "device/device.hpp"

namespace burnish {

DeviceInfo describe_cpu();
std::unique_ptr<Device> open_cpu_device(const DeviceInfo& info);

}  // namespace burnish
