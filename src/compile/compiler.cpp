#include "compile/compiler.hpp"

#include "compile/signature.hpp"
#include "core/format.hpp"

namespace burnish {

std::unique_ptr<Compiler> make_compiler(const DeviceInfo& device, const CompilerFolders& folders) {
  if (device.id.backend == Backend::cuda) return make_cuda_compiler(device);
  if (device.id.backend == Backend::opencl) return make_opencl_compiler(device, folders.own);
  return make_cpp_compiler(folders);
}

Compiled run_compiler(Compiler& compiler, const Unit& unit) {
  constexpr std::size_t longest_log = std::size_t{16} * 1024;
  const Stopwatch stopwatch;
  if (!unit.working_folder.empty()) std::filesystem::current_path(unit.working_folder);
  Compiled compiled = compiler.compile(unit);
  compiled.time = stopwatch.elapsed();
  if (!compiled.binary) {
    // Not the candidate's fault, so it must not be recorded against it.
    for (const char* sign :
         {"No space left on device", "Disk quota exceeded", "File size limit exceeded"}) {
      if (compiled.log.find(sign) != std::string::npos) {
        throw SystemError(formatted("the compiler cannot write its temporary files: {}", sign));
      }
    }
    if (compiled.log.size() > longest_log) {
      compiled.log = first_error(compiled.log) + "\n" + compiled.log;
    }
  }
  compiled.log = printable(trimmed(compiled.log), longest_log);
  return compiled;
}

void add_described_entry(Compiled& compiled, std::string function) {
  if (!compiled.binary) return;
  std::vector<Entry>& entries = compiled.binary->entries;
  if (auto signature = read_signature(compiled.binary->code, entries.size())) {
    entries.push_back({.function = std::move(function), .signature = std::move(*signature)});
    return;
  }
  compiled.binary = nullptr;
  compiled.log += "\nerror: these options give no machine code that can be loaded";
}

}  // namespace burnish
