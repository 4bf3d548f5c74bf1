#include "compile/pocl.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/format.hpp"
#include "core/process.hpp"

namespace burnish::opencl {
namespace {

constexpr const char* shapes_variable = "POCL_BINARY_SPECIALIZE_WG";

std::string binary_of(cl_program program) {
  std::string binary(query<std::size_t>(api().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES),
                     '\0');
  char* destination = binary.data();
  check(api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof destination,
                               static_cast<void*>(&destination), nullptr));
  return binary;
}

// Those on which we have seen that a launch never falls back on the generic code.
bool is_known_version(const DeviceInfo& device) {
  return device.driver.find("Language 3.") != std::string::npos ||
         device.driver.find("Language 5.") != std::string::npos;
}

Path generic_code_of(const Path& program_folder, const std::string& kernel) {
  return program_folder / kernel / "0-0-0" / (kernel + ".so");
}

}  // namespace

std::optional<std::string> pocl_launch_shape(const DeviceInfo& device, const Geometry& geometry) {
  if (!is_pocl_on_host(device)) return std::nullopt;
  constexpr std::int64_t small_grid_limit = 65535;
  const auto& [x, y, z] = geometry.block;
  const std::int64_t widest =
      std::max({x * geometry.grid[0], y * geometry.grid[1], z * geometry.grid[2]});
  return formatted("{}-{}-{}-goffs0{}", x, y, z, widest < small_grid_limit ? "-smallgrid" : "");
}

void confine_pocl_to(const Path& folder) {
  ::setenv("POCL_CACHE_DIR", folder.c_str(), 1);
  ::setenv("POCL_KERNEL_CACHE", "0", 1);
  ::setenv("POCL_WORK_GROUP_SPECIALIZATION", "1", 1);
  ::unsetenv(shapes_variable);
}

BinaryReader::BinaryReader(Path pocl_folder) : folder_(std::move(pocl_folder)) {
  confine_pocl_to(folder_);
}

std::string BinaryReader::read(const Context& context, cl_program program, const Unit& unit,
                               const std::vector<std::string>& kernels) {
  if (unit.launch_shapes.empty()) return binary_of(program);
  if (is_known_version(unit.device) && !unit.is_shipped) skip_generic_code(context, kernels);

  // PoCL reads that variable once in a process's life, so each program gets a copy of the process.
  const Descriptor result = create_memory_file("binary");
  const pid_t copy = ::fork();
  if (copy < 0) throw_errno("start a compiler");
  if (copy == 0) {
    ::setenv(shapes_variable, joined(unit.launch_shapes, ",").c_str(), 1);
    [&]() noexcept { ::_exit(write_all(result.get(), binary_of(program)) ? 0 : 1); }();
  }
  return wait_for(copy) == 0 ? read_from_start(result, std::string::npos) : "";
}

// A binary also gets code for any block size. That takes as long again, and never runs, since the
// binary holds the bitcode too. PoCL skips it if its file is there, so we put a trap there.
void BinaryReader::skip_generic_code(const Context& context,
                                     const std::vector<std::string>& kernels) {
  for (const std::string& kernel : kernels) {
    const auto [trap, is_first_sight] = traps_.try_emplace(kernel);
    if (is_first_sight) continue;  // A trap costs a compile, which one program would not repay.
    if (trap->second.empty()) trap->second = build_trap(context, kernel);
    for (const Path& program : program_folders()) {
      if (trap->second.empty()) break;
      create_directories(generic_code_of(program, kernel).parent_path());
      write_file(generic_code_of(program, kernel), trap->second);
    }
  }
}

std::string BinaryReader::build_trap(const Context& context, const std::string& kernel) const {
  const std::vector<Path> others = program_folders();
  const auto program = context.create_program(
      formatted("__kernel void {}() {{ *(volatile __global int*)0 = 0; }}", kernel));
  if (context.build(program.get(), "") != CL_SUCCESS) return "";
  binary_of(program.get());
  for (const Path& folder : program_folders()) {
    if (std::ranges::count(others, folder) > 0) continue;
    return try_read_file(generic_code_of(folder, kernel), max_source_bytes).value_or("");
  }
  return "";
}

std::vector<Path> BinaryReader::program_folders() const {
  std::vector<Path> folders;
  std::error_code error;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_, error)) {
    if (entry.path().filename() == "program.bc") folders.push_back(entry.path().parent_path());
  }
  return folders;
}

}  // namespace burnish::opencl
