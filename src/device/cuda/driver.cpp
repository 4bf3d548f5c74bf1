#include "device/cuda/driver.hpp"

#include "core/format.hpp"
#include "device/cuda/cuda_device.hpp"

namespace burnish {
namespace cuda {

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

void check(Result result) {
  if (result == 0) return;
  const char* name = nullptr;
  const char* text = nullptr;
  if (driver().error_name(result, &name) != 0 || driver().error_text(result, &text) != 0) {
    throw DeviceError(formatted("CUDA error {}", result));
  }
  throw DeviceError(formatted("{} ({})", text, name));
}

int attribute_of(int device, DeviceAttribute attribute, int axis) {
  int value = 0;
  const auto along_axis = static_cast<DeviceAttribute>(static_cast<int>(attribute) + axis);
  check(driver().device_attribute(&value, along_axis, device));
  return value;
}

namespace {

std::string text_of(int device, Result (*query)(char*, int, int)) {
  std::array<char, 256> text{};
  check(query(text.data(), text.size() - 1, device));
  return text.data();
}

DeviceInfo describe(int index) {
  using enum DeviceAttribute;
  int device = 0;
  int version = 0;
  Size memory = 0;
  check(driver().device_at(&device, index));
  check(driver().version(&version));
  check(driver().device_memory(&memory, device));

  DeviceInfo info{.id = {.backend = Backend::cuda, .index = index},
                  .name = text_of(device, driver().device_name),
                  .driver = formatted("CUDA {}.{} ({})", version / 1000, version % 1000 / 10,
                                      driver().library.path().filename().string()),
                  .pci_address = text_of(device, driver().device_pci_address),
                  .has_guard_pages = attribute_of(device, virtual_memory) != 0,
                  .cores = attribute_of(device, multiprocessors),
                  .warp_size = attribute_of(device, warp_size),
                  .compute_capability = 10 * attribute_of(device, capability_major) +
                                        attribute_of(device, capability_minor),
                  .max_threads = attribute_of(device, max_threads),
                  .shared_bytes = attribute_of(device, shared_bytes_opt_in),
                  .cache_bytes = attribute_of(device, l2_bytes),
                  .clock_hz = std::int64_t{1000} * attribute_of(device, clock_kilohertz)};
  info.architecture = formatted("sm_{}", info.compute_capability);
  info.memory_bytes = info.max_allocation = static_cast<std::int64_t>(memory);
  for (int axis = 0; axis < 3; ++axis) {
    info.max_block.at(axis) = attribute_of(device, max_block_x, axis);
    info.max_grid.at(axis) = attribute_of(device, max_grid_x, axis);
  }
  return info;
}

}  // namespace
}  // namespace cuda

std::vector<DeviceInfo> list_cuda_devices() {
  int count = 0;
  cuda::check(cuda::driver().initialize(0));
  cuda::check(cuda::driver().device_count(&count));
  if (count == 0) throw SystemError("the NVIDIA driver reports no GPU");
  std::vector<DeviceInfo> devices;
  devices.reserve(count);
  for (int index = 0; index < count; ++index) devices.push_back(cuda::describe(index));
  return devices;
}

}  // namespace burnish
