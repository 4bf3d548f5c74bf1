// Names a device and says what it can do, without opening it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace burnish {

enum class Backend : std::uint8_t { cuda, opencl, cpu };  // Preferred first.
inline constexpr std::array all_backends{Backend::cuda, Backend::opencl, Backend::cpu};

const std::string& name_of(Backend backend);
std::string_view language_of(Backend backend);

struct DeviceId {
  Backend backend = Backend::cpu;
  int index = 0;

  std::string text() const;  // "cuda:0"
  auto operator<=>(const DeviceId&) const = default;
};

DeviceId parse_device_id(std::string_view text, const Location& where);

using Dim3 = std::array<std::int64_t, 3>;

struct DeviceInfo {
  DeviceId id{};
  std::string name{};
  std::string driver{};
  std::string architecture{};
  std::string pci_address{};
  bool is_host = false;  // It computes on the cores that the compilers use.
  bool has_guard_pages = false;
  std::int64_t cores = 1;
  std::int64_t warp_size = 1;
  std::int64_t vector_bytes = 16;
  std::int64_t compute_capability = 0;
  std::int64_t max_threads = 1;
  Dim3 max_block{1, 1, 1};
  Dim3 max_grid{1, 1, 1};
  std::int64_t shared_bytes = 0;
  std::int64_t cache_bytes = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t max_allocation = 0;
  std::int64_t min_alignment = 1;               // Of a buffer handed to a kernel.
  std::int64_t clock_hz = 0;                    // Nominal; zero if the device does not say.
  std::string platform{};                       // OpenCL's.
  std::vector<std::string> instruction_sets{};  // The CPU backend's.
};

// What one backend offers: devices, or the reason for none.
struct Inventory {
  std::vector<DeviceInfo> devices{};
  std::string why_none{};

  const DeviceInfo& at(DeviceId id) const;  // Throws a SystemError that says why there is none.
};

}  // namespace burnish
