// PoCL makes machine code at a kernel's first launch, for that launch's block size. This moves
// that work into the compilers, where it is parallel and cached. Where it misses, as it might with
// another version of PoCL, a launch just compiles for itself.
#pragma once

#include "compile/unit.hpp"
#include "device/opencl/api.hpp"

namespace burnish::opencl {

// PoCL's name for the code that this launch would need; nothing on other drivers.
std::optional<std::string> pocl_launch_shape(const DeviceInfo& device, const Geometry& geometry);

// Call before the driver loads. It then keeps its files in `folder`, and only while they are used.
void confine_pocl_to(const Path& folder);

// Gets a built program's binary from any driver; from PoCL, with code for the unit's shapes.
class BinaryReader {
 public:
  explicit BinaryReader(Path pocl_folder);

  // Empty if the code could not be generated.
  std::string read(const Context& context, cl_program program, const Unit& unit,
                   const std::vector<std::string>& kernels);

 private:
  void skip_generic_code(const Context& context, const std::vector<std::string>& kernels);
  std::string build_trap(const Context& context, const std::string& kernel) const;
  std::vector<Path> program_folders() const;

  Path folder_;
  std::map<std::string, std::string> traps_;  // By kernel: a library that PoCL takes for its code.
};

}  // namespace burnish::opencl
