// A compiler for one device. It runs untrusted input in this process or below it, so the tuner
// makes one only in a child process.
#pragma once

#include "compile/unit.hpp"

namespace burnish {

class Compiler : public Pinned {
 public:
  virtual Toolchain toolchain() = 0;
  // A source that does not compile is a result. A SystemError means that none would.
  virtual Compiled compile(const Unit& unit) = 0;
};

struct CompilerFolders {
  Path own;     // For this compiler alone.
  Path common;  // Shared with the others of this run.
};

std::unique_ptr<Compiler> make_compiler(const DeviceInfo& device, const CompilerFolders& folders);

// Each language's, behind `make_compiler`.
std::unique_ptr<Compiler> make_cpp_compiler(const CompilerFolders& folders);
std::unique_ptr<Compiler> make_cuda_compiler(const DeviceInfo& device);
std::unique_ptr<Compiler> make_opencl_compiler(const DeviceInfo& device, const Path& own_folder);

// Compiles in the unit's working folder, and times it.
Compiled run_compiler(Compiler& compiler, Unit unit, const CompilerFolders& folders);

// Adds the entry to `compiled`'s binary with the signature written there, or fails `compiled`.
void add_described_entry(Compiled& compiled, std::string function);

}  // namespace burnish
