// The CPU backend. A binary is a shared object whose entries are `void entry(void* const*)`,
// taking the address of each argument.
#pragma once

#include "device/device.hpp"

namespace burnish {

std::int64_t capped_threads(std::int64_t wanted);  // By OMP_NUM_THREADS.
DeviceInfo describe_cpu();
std::unique_ptr<Device> open_cpu_device(const DeviceInfo& info,
                                        std::optional<Attachment> attachment);

}  // namespace burnish
