#include "compile/compiler.hpp"

#include "compile/signature.hpp"
#include "core/format.hpp"

namespace burnish {
namespace {

// Lays the files out under `mirror` as they lie under the root, so that they find each other there.
void look_in_mirror(Unit& unit, const Path& mirror) {
  const auto mirrored = [&](const Path& path) { return mirror / path.relative_path(); };
  remove_all(mirror);
  for (const auto& [file, text] : unit.replaced_files) {
    create_directories(mirrored(file).parent_path());
    write_file(mirrored(file), text);
  }
  unit.working_folder = mirrored(weakly_canonical(unit.working_folder));
  create_directories(unit.working_folder);
  unit.source_folder = mirrored(weakly_canonical(unit.source_folder));
  for (Path& folder : unit.include_folders) folder = mirrored(weakly_canonical(folder));
}

}  // namespace

std::unique_ptr<Compiler> make_compiler(const DeviceInfo& device, const CompilerFolders& folders) {
  if (device.id.backend == Backend::cuda) return make_cuda_compiler(device);
  if (device.id.backend == Backend::opencl) return make_opencl_compiler(device, folders.own);
  return make_cpp_compiler(folders);
}

Compiled run_compiler(Compiler& compiler, Unit unit, const CompilerFolders& folders) {
  constexpr std::size_t longest_log = std::size_t{16} * 1024;
  const Stopwatch stopwatch;
  if (!unit.replaced_files.empty()) look_in_mirror(unit, folders.own / "mirror");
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
