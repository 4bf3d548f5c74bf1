// Finds and opens devices. Both load drivers, so the tuner calls them only in child processes.
#pragma once

#include "device/device.hpp"

namespace burnish {

Inventory list_devices(Backend backend);
std::unique_ptr<Device> open_device(const DeviceInfo& info,
                                    std::optional<Attachment> attachment = std::nullopt);

// The device behind an application's handles or, if it has none, the one that `usual` names.
DeviceId identify_device(DeviceId usual, Attachment attachment);

}  // namespace burnish
