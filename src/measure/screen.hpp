// Compares large buffers where they are, on the device. It only screens: a buffer that it does not
// pass goes to the host, which decides and says what is wrong.
#pragma once

#include "compile/unit.hpp"
#include "measure/rig.hpp"

namespace burnish {

using ScreenBinaries = std::map<ElementType, std::string>;

// Smaller buffers cost less to copy than a screen costs to compile.
constexpr std::size_t smallest_screened_bytes = std::size_t{256} << 10;

Unit screen_unit(ElementType type, const DeviceInfo& device, const Toolchain& toolchain);

// For a kernel of ours that strides over its grid.
Geometry geometry_to_fill(const DeviceInfo& device);

struct Inspection {
  const GuardedBuffer* buffer = nullptr;
  std::span<const std::byte> want{};  // Empty for scratch.
  Tolerance tolerance{};
};

class Screen {
 public:
  Screen(Rig& rig, const ScreenBinaries& binaries);

  // Drops from the list those that are certainly in order.
  void remove_clean(std::vector<Inspection>& inspections);

 private:
  bool enqueue(const Inspection& inspection, std::size_t flag);

  Rig* rig_;
  std::map<ElementType, std::unique_ptr<Module>> modules_;
  std::unique_ptr<Memory> flags_;
};

}  // namespace burnish
