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

std::unique_ptr<Device> open_device(const DeviceInfo& info, std::optional<Attachment> attachment) {
  if (info.id.backend == Backend::cuda) return open_cuda_device(info, attachment);
  if (info.id.backend == Backend::opencl) return open_opencl_device(info, attachment);
  return open_cpu_device(info, attachment);
}

DeviceId identify_device(DeviceId usual, Attachment attachment) {
  if (usual.backend == Backend::cuda) {
    usual.index = cuda_device_of(attachment).value_or(usual.index);
  }
  if (usual.backend == Backend::opencl && attachment.queue != nullptr) {
    usual.index = opencl_device_of(attachment);
  }
  return usual;
}

}  // namespace burnish
