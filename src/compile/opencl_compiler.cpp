#include <fcntl.h>

#include <algorithm>
#include <charconv>

#include "compile/compiler.hpp"
#include "compile/pocl.hpp"
#include "core/format.hpp"
#include "device/opencl/api.hpp"

namespace burnish {
namespace opencl {
namespace {

// In the order of ElementType. OpenCL has no bfloat16.
constexpr auto type_names =
    std::to_array<std::string_view>({"char", "short", "int", "long", "uchar", "ushort", "uint",
                                     "ulong", "half", "", "float", "double"});

std::optional<ElementType> builtin_type(std::string name) {
  name = replaced(replaced(replaced(name, "unsigned ", "u"), "signed ", ""), "*", "");
  const auto* found = std::ranges::find(type_names, trimmed(name));
  if (found == type_names.end() || found->empty()) return std::nullopt;
  return static_cast<ElementType>(found - type_names.begin());
}

// NVIDIA's verbose log is the only place where OpenCL gives a count.
std::optional<std::int64_t> registers_in(std::string_view log, const std::string& kernel) {
  constexpr std::string_view label = "Used ";
  const std::size_t at = log.find(label, log.find(formatted("entry function '{}'", kernel)));
  if (at == std::string_view::npos) return std::nullopt;
  std::int64_t registers = 0;
  std::from_chars(log.begin() + at + label.size(), log.end(), registers);
  return registers;
}

// NVIDIA ignores #line, and counts from the top of all that it was given.
std::string with_users_lines(const std::string& log, const Unit& unit) {
  constexpr std::string_view label = "<kernel>:";
  const auto prologue_lines = std::ranges::count(prologue_of(unit, ""), '\n');
  std::vector<std::string> lines = split(log, '\n');
  for (std::string& line : lines) {
    if (!line.starts_with(label)) continue;
    std::ptrdiff_t number = 0;
    const char* rest =
        std::from_chars(line.data() + label.size(), line.data() + line.size(), number).ptr;
    if (number > prologue_lines) {
      line = formatted("{}:{}{}", unit.file_name, number - prologue_lines, rest);
    }
  }
  return joined(lines, "\n");
}

class OpenClCompiler final : public Compiler {
 public:
  OpenClCompiler(DeviceInfo device, const Path& own_folder)
      : device_(std::move(device)), binary_reader_(own_folder / "pocl") {}

  Toolchain toolchain() override {
    return {.name = device_.driver,
            .identity = Hasher()
                            .add(device_.name, device_.driver, device_.architecture,
                                 environment_value("POCL_EXTRA_BUILD_FLAGS").value_or(""))
                            .digest()};
  }

  Compiled compile(const Unit& unit) override {
    Compiled compiled;
    const Owned<cl_program> program = build(unit, "", compiled);
    if (!program) return compiled;
    const auto kernels = split(
        query<std::string>(api().clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), ';');
    Binary binary;
    for (const std::string& entry : unit.entries) {
      if (std::ranges::find(kernels, entry) == kernels.end()) {
        compiled.log += "\nerror: " + unknown_name("__kernel function", entry, kernels);
        return compiled;
      }
      binary.entries.push_back({.function = entry,
                                .signature = signature_of(unit, program.get(), entry),
                                .registers = registers_in(compiled.log, entry)});
    }
    binary.code = binary_reader_.read(*context_, program.get(), unit, kernels);
    if (binary.code.empty()) {
      compiled.log += "\nerror: the driver could not generate machine code";
      compiled.is_repeatable = false;
      return compiled;
    }
    if (unit.is_shipped) add_portable_source(unit, binary);
    // NVIDIA's binary is PTX. Loading it here puts its machine code where the worker will find it.
    if (is_nvidia()) context_->load(binary.code);
    compiled.binary = std::make_shared<Binary>(std::move(binary));
    return compiled;
  }

 private:
  bool is_nvidia() const { return device_.driver.starts_with("NVIDIA"); }

  // Null if it fails.
  Owned<cl_program> build(const Unit& unit, std::string_view extra_text, Compiled& compiled) {
    if (!context_) context_.emplace(device_.id.index);
    auto program = context_->create_program(assemble_source(unit, "", extra_text));

    // Options are one string, which drivers split in their own ways: no path of the user's is in
    // it.
    std::string options = "-cl-kernel-arg-info " + joined(unit.options, " ");
    if (is_nvidia()) options += " -cl-nv-verbose";
    std::vector<Path> folders{unit.source_folder};
    folders.insert(folders.end(), unit.include_folders.begin(), unit.include_folders.end());
    std::vector<Descriptor> handles;
    for (const Path& folder : folders) {
      handles.emplace_back(::open(folder.c_str(), O_PATH | O_CLOEXEC));
      if (handles.back().is_open()) options += " -I " + handles.back().path().string();
    }

    const cl_int status = context_->build(program.get(), options);
    compiled.log = query<std::string>(api().clGetProgramBuildInfo, program.get(),
                                      context_->device(), CL_PROGRAM_BUILD_LOG);
    for (std::size_t at = 0; at < folders.size(); ++at) {
      compiled.log =
          replaced(compiled.log, (handles[at].path() / "").string(), (folders[at] / "").string());
    }
    compiled.log = with_users_lines(compiled.log, unit);
    if (status == CL_SUCCESS) return program;
    compiled.is_repeatable = compiled.log.find("error") != std::string::npos;
    compiled.log += status == CL_INVALID_BUILD_OPTIONS
                        ? "\nerror: the driver does not accept these options"
                        : formatted("\nthe build failed with OpenCL error {}", status);
    return nullptr;
  }

  std::vector<ParameterType> signature_of(const Unit& unit, cl_program program,
                                          const std::string& entry) {
    using Kind = ParameterType::Kind;
    const auto kernel = create(api().clCreateKernel, program, entry.c_str());
    std::vector<ParameterType> signature(
        query<cl_uint>(api().clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS));
    std::map<std::string, ParameterType> aliases;
    for (cl_uint at = 0; at < signature.size(); ++at) {
      const auto name =
          query<std::string>(api().clGetKernelArgInfo, kernel.get(), at, CL_KERNEL_ARG_TYPE_NAME);
      const auto space = query<cl_uint>(api().clGetKernelArgInfo, kernel.get(), at,
                                        CL_KERNEL_ARG_ADDRESS_QUALIFIER);
      const auto element = builtin_type(name);
      if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        if (!element && !aliases.contains(name)) aliases[name] = resolve_alias(unit, name);
        signature[at] =
            element ? ParameterType{.kind = Kind::number, .element = element} : aliases[name];
      } else if (!name.starts_with("image") || name.ends_with('*')) {
        const bool is_local = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
        signature[at] = {.kind = is_local ? Kind::local_pointer : Kind::pointer,
                         .element = element};
      }
    }
    return signature;
  }

  // Argument information gives a typedef's own name. A second build asks the compiler what it
  // stands for, and reads the answer from a kernel's required block size.
  ParameterType resolve_alias(const Unit& unit, const std::string& alias) {
    std::string answer = formatted("1 + __builtin_types_compatible_p({}, signed char)", alias);
    for (std::size_t type = 0; type < type_names.size(); ++type) {
      if (type_names.at(type).empty()) continue;
      answer += formatted(" + {} * __builtin_types_compatible_p({}, {})", type + 1, alias,
                          type_names.at(type));
    }
    const auto question = [](std::string_view name, const std::string& number) {
      return formatted(
          "__kernel __attribute__((reqd_work_group_size({}, 1, 1))) void "
          "{}(__global int* x) {{ *x = 0; }}\n",
          number, name);
    };
    Compiled ignored;
    const Owned<cl_program> program = build(
        unit,
        question("burnish_ask", answer) + question("burnish_size", formatted("sizeof({})", alias)),
        ignored);
    if (!program || alias == "sampler_t") return {};
    const auto answer_to = [&](const char* name) {
      const auto kernel = create(api().clCreateKernel, program.get(), name);
      return query<std::array<std::size_t, 3>>(api().clGetKernelWorkGroupInfo, kernel.get(),
                                               context_->device(),
                                               CL_KERNEL_COMPILE_WORK_GROUP_SIZE)[0];
    };
    const std::size_t type = answer_to("burnish_ask");
    if (type < 2) return {.kind = ParameterType::Kind::record, .bytes = answer_to("burnish_size")};
    return {.kind = ParameterType::Kind::number, .element = static_cast<ElementType>(type - 2)};
  }

  DeviceInfo device_;
  BinaryReader binary_reader_;
  std::optional<Context> context_;
};

}  // namespace
}  // namespace opencl

std::unique_ptr<Compiler> make_opencl_compiler(const DeviceInfo& device, const Path& own_folder) {
  return std::make_unique<opencl::OpenClCompiler>(device, own_folder);
}

}  // namespace burnish
