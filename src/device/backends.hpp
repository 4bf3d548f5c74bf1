// Finds and opens devices. Both load drivers, so the tuner calls them only in child processes.
#pragma once

#include "device/device.hpp"

namespace burnish {

Inventory list_devices(Backend backend);
std::unique_ptr<Device> open_device(const DeviceInfo& info);

}  // namespace burnish
