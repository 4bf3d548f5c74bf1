#include <algorithm>

#include "compile/compiler.hpp"
#include "compile/signature.hpp"
#include "core/format.hpp"
#include "core/shared_library.hpp"

namespace burnish {
namespace {

// The driver's own major version first: it cannot load what a later one builds.
std::vector<std::string> nvrtc_names(const DeviceInfo& device) {
  std::vector<std::string> suffixes{".13", ".12", ""};
  if (device.driver.starts_with("CUDA 12")) std::swap(suffixes[0], suffixes[1]);
  const std::string home = environment_value("CUDA_HOME").value_or("/usr/local/cuda");
  std::vector<std::string> names;
  for (const std::string& suffix : suffixes) {
    names.push_back("libnvrtc.so" + suffix);
    names.push_back(formatted("{}/lib64/libnvrtc.so{}", home, suffix));
  }
  return names;
}

std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers(strings.size());
  std::ranges::transform(strings, pointers.begin(), &std::string::c_str);
  return pointers;
}

// "sm_90a": options may have chosen another than the device's own.
std::string target_of(std::string_view ptx) {
  constexpr std::string_view directive = "\n.target ";
  const std::size_t found = ptx.find(directive);
  if (found == std::string_view::npos) throw SystemError("NVRTC gave no PTX");
  ptx.remove_prefix(found + directive.size());
  return std::string(ptx.substr(0, ptx.find_first_of(", \n")));
}

struct Nvrtc {
  using Program = void*;
  static constexpr int compilation_failed = 6;

  SharedLibrary library;
  int (*version)(int*, int*) = library["nvrtcVersion"];
  const char* (*error_text)(int) = library["nvrtcGetErrorString"];
  int (*create)(Program*, const char*, const char*, int, const char* const*,
                const char* const*) = library["nvrtcCreateProgram"];
  int (*destroy)(Program*) = library["nvrtcDestroyProgram"];
  int (*add_name)(Program, const char*) = library["nvrtcAddNameExpression"];
  int (*lowered_name)(Program, const char*, const char**) = library["nvrtcGetLoweredName"];
  int (*compile)(Program, int, const char* const*) = library["nvrtcCompileProgram"];
  int (*log_size)(Program, std::size_t*) = library["nvrtcGetProgramLogSize"];
  int (*log)(Program, char*) = library["nvrtcGetProgramLog"];
  int (*cubin_size)(Program, std::size_t*) = library["nvrtcGetCUBINSize"];
  int (*cubin)(Program, char*) = library["nvrtcGetCUBIN"];
  int (*ptx_size)(Program, std::size_t*) = library["nvrtcGetPTXSize"];
  int (*ptx)(Program, char*) = library["nvrtcGetPTX"];
};

class CudaCompiler final : public Compiler {
 public:
  explicit CudaCompiler(const DeviceInfo& device)
      : nvrtc_{.library = {nvrtc_names(device),
                           "no NVRTC; install the CUDA toolkit, or set CUDA_HOME"}} {
    nvrtc_.version(&major_, &minor_);
    const Path home = environment_value("CUDA_HOME").value_or("/usr/local/cuda");
    for (const Path& root : {nvrtc_.library.path().parent_path().parent_path(), home}) {
      if (!std::filesystem::exists(root / "include/cuda_fp16.h")) continue;
      include_folders_ = {root / "include", root / "include/cccl"};
      break;
    }
  }

  Toolchain toolchain() override {
    const Path library = nvrtc_.library.path();
    return {
        .name = formatted("NVRTC {}.{}", major_, minor_),
        .identity = Hasher().add(major_, minor_, library.string(), file_stamp(library)).digest(),
        .include_folders = include_folders_};
  }

  Compiled compile(const Unit& unit) override {
    std::string signatures;
    for (std::size_t index = 0; index < unit.entries.size(); ++index) {
      signatures += signature_definition(index, unit.entries[index], "__device__");
    }
    const std::string text = assemble_source(
        unit, include_lines(unit.leading_headers).append(entry_support()), signatures);
    Nvrtc::Program program = create_program(unit, text);
    const std::unique_ptr<Nvrtc::Program, int (*)(Nvrtc::Program*)> owner(&program, nvrtc_.destroy);
    for (const std::string& entry : unit.entries) require(nvrtc_.add_name(program, entry.c_str()));
    for (const std::string& symbol : unit.symbols) {
      require(nvrtc_.add_name(program, ("&" + symbol).c_str()));
    }

    const std::vector<std::string> options = options_for(unit);
    const int status =
        nvrtc_.compile(program, static_cast<int>(options.size()), c_strings(options).data());

    Compiled compiled{.log = fetch(program, nvrtc_.log_size, nvrtc_.log)};
    std::erase(compiled.log, '\0');
    if (status != 0) {
      compiled.is_repeatable = status == Nvrtc::compilation_failed;
      if (!compiled.is_repeatable) {
        compiled.log += formatted("\nerror: {}", nvrtc_.error_text(status));
      }
      return compiled;
    }
    compiled.binary =
        std::make_shared<Binary>(Binary{.code = fetch(program, nvrtc_.cubin_size, nvrtc_.cubin)});
    if (unit.is_shipped) {
      compiled.binary->portable = fetch(program, nvrtc_.ptx_size, nvrtc_.ptx);
      compiled.binary->needs = {target_of(compiled.binary->portable)};
    }
    for (const std::string& symbol : unit.symbols) {
      compiled.binary->symbols[symbol] = lowered(program, "&" + symbol);
    }
    for (const std::string& entry : unit.entries) {
      add_described_entry(compiled, lowered(program, entry));
    }
    return compiled;
  }

 private:
  void require(int status) const {
    if (status != 0) throw SystemError(formatted("NVRTC failed: {}", nvrtc_.error_text(status)));
  }

  // Unlike nvcc, NVRTC stumbles on a byte-order mark, so it gets such headers from us.
  Nvrtc::Program create_program(const Unit& unit, const std::string& text) const {
    std::vector<std::string> names;
    std::vector<std::string> headers;
    for (const auto& [name, path] : unit.marked_headers) {
      names.push_back(name);
      headers.emplace_back(without_mark(MappedFile(path).contents()));
    }
    Nvrtc::Program program = nullptr;
    require(nvrtc_.create(&program, text.c_str(), unit.file_name.c_str(),
                          static_cast<int>(names.size()), c_strings(headers).data(),
                          c_strings(names).data()));
    return program;
  }

  std::string fetch(Nvrtc::Program program, int (*size_of)(Nvrtc::Program, std::size_t*),
                    int (*get)(Nvrtc::Program, char*)) const {
    std::size_t size = 0;
    require(size_of(program, &size));
    std::string bytes(size, '\0');
    if (size > 0) require(get(program, bytes.data()));
    return bytes;
  }

  std::string lowered(Nvrtc::Program program, const std::string& expression) const {
    const char* name = nullptr;
    require(nvrtc_.lowered_name(program, expression.c_str(), &name));
    return name;
  }

  std::vector<std::string> options_for(const Unit& unit) const {
    std::vector<std::string> options = unit.options;
    const auto add_unless_given = [&](std::string option, std::string_view a, std::string_view b) {
      const auto is_given = [&](const std::string& other) {
        return other.starts_with(a) || other.starts_with(b);
      };
      if (std::ranges::none_of(unit.options, is_given)) options.push_back(std::move(option));
    };
    add_unless_given("-arch=" + unit.device.architecture, "-arch", "--gpu-architecture");
    add_unless_given("-std=c++20", "-std", "--std");
    // Or it would refuse a generic lambda, and any helper not marked __device__.
    add_unless_given("-default-device", "-default-device", "--device-as-default");
    // NVRTC's own cache would repeat ours, and start the driver in every compiler process.
    if (std::pair(major_, minor_) >= std::pair(13, 0)) {
      add_unless_given("-no-cache", "-no-cache", "--no-cache");
    }
    if (!unit.source_folder.empty()) options.push_back("-I" + unit.source_folder.string());
    for (const auto* folders : {&unit.include_folders, &include_folders_}) {
      for (const Path& folder : *folders) options.push_back("-I" + folder.string());
    }
    for (const auto& [name, path] : unit.marked_headers) {  // For what those include in turn.
      options.push_back("-I" + path.parent_path().string());
    }
    return options;
  }

  Nvrtc nvrtc_;
  int major_ = 0;
  int minor_ = 0;
  std::vector<Path> include_folders_;
};

}  // namespace

std::unique_ptr<Compiler> make_cuda_compiler(const DeviceInfo& device) {
  return std::make_unique<CudaCompiler>(device);
}

}  // namespace burnish
