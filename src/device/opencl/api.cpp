#include "device/opencl/api.hpp"

#include <algorithm>
#include <limits>

#include "core/format.hpp"
#include "device/opencl/opencl_device.hpp"

namespace burnish {
namespace opencl {
namespace {

// From the extensions cl_khr_pci_bus_info and cl_nv_device_attribute_query.
constexpr cl_device_info pci_bus_info = 0x410F;
constexpr cl_device_info nvidia_warp_size = 0x4003;

std::string_view meaning_of(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_RESOURCES: return "out of registers or local memory, or an illegal access";
    case CL_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case CL_INVALID_BINARY: return "the binary does not fit this device";
    case CL_INVALID_WORK_GROUP_SIZE: return "the kernel does not allow this block size";
    case CL_INVALID_WORK_ITEM_SIZE: return "a side of the block is too long";
    case CL_INVALID_BUFFER_SIZE: return "a buffer is too large";
    case CL_INVALID_GLOBAL_WORK_SIZE: return "the grid is too large";
    case CL_INVALID_ARG_SIZE: return "an argument has the wrong size";
    case CL_INVALID_COMMAND_QUEUE: return "the queue was lost, as after an illegal access";
    default: return "the driver failed";
  }
}

template <class Result>
Result property(cl_device_id device, cl_device_info name) {
  return query<Result>(api().clGetDeviceInfo, device, name);
}

bool is_of_type(cl_device_id device, cl_device_type type) {
  return (property<cl_device_type>(device, CL_DEVICE_TYPE) & type) != 0;
}

DeviceInfo describe(cl_device_id device, int index) {
  const auto size = [&](cl_device_info name) {
    return static_cast<std::int64_t>(property<cl_ulong>(device, name));
  };
  const auto platform =
      query<std::string>(api().clGetPlatformInfo,
                         property<cl_platform_id>(device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME);
  DeviceInfo info{
      .id = {.backend = Backend::opencl, .index = index},
      .name = property<std::string>(device, CL_DEVICE_NAME),
      .driver = formatted("{} {}", platform, property<std::string>(device, CL_DRIVER_VERSION)),
      .architecture = property<std::string>(device, CL_DEVICE_VERSION),
      .is_host = is_of_type(device, CL_DEVICE_TYPE_CPU),
      .cores = property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .vector_bytes =
          std::int64_t{4} * property<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
      .max_threads = size(CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .shared_bytes = size(CL_DEVICE_LOCAL_MEM_SIZE),
      .cache_bytes = size(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
      .memory_bytes = size(CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation = size(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .min_alignment = property<cl_uint>(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
      .clock_hz =
          std::int64_t{1'000'000} * property<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY),
      .platform = platform};
  info.has_guard_pages = is_pocl_on_host(info);
  const auto sides = property<std::array<std::int64_t, 8>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(sides.begin(), info.max_block.size(), info.max_block.begin());
  info.max_grid.fill(std::numeric_limits<std::uint32_t>::max());

  const auto extensions = property<std::string>(device, CL_DEVICE_EXTENSIONS);
  if (extensions.find("cl_khr_pci_bus_info") != std::string::npos) {
    const auto [domain, bus, slot, function] =
        property<std::array<cl_uint, 4>>(device, pci_bus_info);
    info.pci_address = formatted("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, slot, function);
  }
  if (extensions.find("cl_nv_device_attribute_query") != std::string::npos) {
    info.warp_size = property<cl_uint>(device, nvidia_warp_size);
  }
  return info;
}

}  // namespace

const Api& api() {
  static const Api loaded;
  return loaded;
}

void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  throw DeviceError(formatted("{} (OpenCL error {})", meaning_of(status), status));
}

std::vector<cl_device_id> all_devices() {
  constexpr cl_uint most = 64;
  std::array<cl_platform_id, most> platforms{};
  cl_uint count = 0;
  api().clGetPlatformIDs(most, platforms.data(), &count);  // It fails when there are none.
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : std::span(platforms).first(std::min(count, most))) {
    std::array<cl_device_id, most> found{};
    if (api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most, found.data(), &count) == 0) {
      devices.insert(devices.end(), found.begin(), found.begin() + std::min(count, most));
    }
  }
  std::ranges::stable_partition(
      devices, [](cl_device_id device) { return is_of_type(device, CL_DEVICE_TYPE_GPU); });
  return devices;
}

Context::Context(int device_index)
    : device_(all_devices().at(static_cast<std::size_t>(device_index))),
      context_(create(api().clCreateContext, nullptr, 1U, &device_, nullptr, nullptr)) {}

Context::Context(cl_command_queue queue)
    : device_(query<cl_device_id>(api().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)),
      context_(query<cl_context>(api().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)) {
  api().clRetainContext(get());
}

Owned<cl_program> Context::create_program(const std::string& source) const {
  const char* text = source.c_str();
  return create(api().clCreateProgramWithSource, get(), 1U, &text, nullptr);
}

cl_int Context::build(cl_program program, const std::string& options) const {
  return api().clBuildProgram(program, 1, &device_, options.c_str(), nullptr, nullptr);
}

Owned<cl_program> Context::load(std::string_view binary) const {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  auto program =
      create(api().clCreateProgramWithBinary, get(), 1U, &device_, &size, &bytes, nullptr);
  check(build(program.get(), ""));
  return program;
}

bool is_pocl_on_host(const DeviceInfo& device) {
  return device.is_host && device.platform == "Portable Computing Language";
}

}  // namespace opencl

int opencl_device_of(Attachment attachment) {
  using namespace opencl;
  auto* queue = static_cast<cl_command_queue>(attachment.queue);
  const Context context(queue);
  if (attachment.context != nullptr && attachment.context != context.get()) {
    throw InputError("the queue belongs to another context");
  }
  static const std::vector<cl_device_id> devices = all_devices();
  const auto found = std::ranges::find(devices, context.device());
  if (found == devices.end()) {
    throw InputError("the queue is of a sub-device, or of no known device");
  }
  return static_cast<int>(found - devices.begin());
}

std::vector<DeviceInfo> list_opencl_devices() {
  std::vector<DeviceInfo> devices;
  for (cl_device_id device : opencl::all_devices()) {
    devices.push_back(opencl::describe(device, static_cast<int>(devices.size())));
  }
  if (devices.empty()) {
    throw SystemError("no OpenCL driver is registered; pocl-opencl-icd is one for CPUs");
  }
  return devices;
}

}  // namespace burnish
