#include "device/backends.hpp"

#include "device/cpu/cpu_device.hpp"
#include "device/cuda/cuda_device.hpp"
#include "device/opencl/opencl_device.hpp"

namespace burnish {

Inventory list_devices(Backend backend) {
  try {
    if (backend == Backend::cuda) return {.devices = list_cuda_devices()};
    if (backend == Backend::opencl) return {.devices = list_opencl_devices()};
    return {.devices = {describe_cpu()}};
  } catch (const std::runtime_error& error) {
    return {.why_none = error.what()};
  }
}

std::unique_ptr<Device> open_device(const DeviceInfo& info) {
  if (info.id.backend == Backend::cuda) return open_cuda_device(info);
  if (info.id.backend == Backend::opencl) return open_opencl_device(info);
  return open_cpu_device(info);
}

}  // namespace burnish
