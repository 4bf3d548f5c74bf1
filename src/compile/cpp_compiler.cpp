#include "compile/compiler.hpp"
#include "compile/signature.hpp"
#include "core/format.hpp"
#include "core/process.hpp"
#include "device/cpu/instruction_sets.hpp"

namespace burnish {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

#ifdef __aarch64__
constexpr const char* native_target = "-mcpu=native";
#else
constexpr const char* native_target = "-march=native";
#endif

// Hidden visibility keeps each candidate's static data its own, and lets it unload.
Arguments default_options() {
  return {"-std=c++20", "-O3",   native_target,         "-ffp-contract=fast",
          "-fopenmp",   "-fPIC", "-fvisibility=hidden", "-pipe"};
}

// As GCC and Clang put it.
bool failed_to_link(const std::string& log) {
  return log.find("ld returned") != std::string::npos ||
         log.find("command failed") != std::string::npos;
}

constexpr std::string_view needs_marker = "burnish-needs:";

// Has the compiler list, in the binary, the instruction sets that its options let it use.
std::string needs_definition() {
  std::string text = formatted(
      "extern \"C\" __attribute__((__visibility__(\"default\"))) const char burnish_needs[] = "
      "\"{}\"\n",
      needs_marker);
  for (const std::string& macro : known_instruction_sets()) {
    text += formatted("#ifdef {0}\n\" {0}\"\n#endif\n", macro);
  }
  return text + ";\n";
}

std::vector<std::string> read_needs(const std::string& code) {
  const std::size_t found = code.find(needs_marker);
  if (found == std::string::npos) return usable_instruction_sets();
  return split(code.c_str() + found + needs_marker.size(), ' ');
}

class CppCompiler final : public Compiler {
 public:
  explicit CppCompiler(CompilerFolders folders)
      : folders_(std::move(folders)),
        command_(split(environment_value("CXX").value_or("c++"), ' ')) {
    if (!command_.empty()) program_ = find_program(command_.front());
    if (program_.empty()) {
      throw SystemError(
          formatted("no C++ compiler named '{}'; install g++, or set CXX", joined(command_, " ")));
    }
  }

  // The verbose log spells out the version, what "native" means here, and where headers are.
  Toolchain toolchain() override {
    const Finished probe = run({default_options(), {"-v", "-E", "-x", "c++", "/dev/null"}}, "/");
    if (probe.wait_status != 0) {
      throw SystemError(
          formatted("{} does not work: {}", command_.front(), first_error(probe.output)));
    }
    Toolchain toolchain{
        .name = command_.front(),
        .identity = Hasher().add(probe.output, command_, file_stamp(program_)).digest()};
    bool in_search_list = false;
    for (const std::string& line : split(probe.output, '\n')) {
      if (line.starts_with("gcc version") || line.find("clang version") != std::string::npos) {
        toolchain.name = trimmed(line);
      }
      if (constexpr std::string_view label = "LIBRARY_PATH="; line.starts_with(label)) {
        for (const std::string& folder : split(line.substr(label.size()), ':')) {
          toolchain.library_folders.emplace_back(folder);
        }
      }
      if (in_search_list && line[0] == ' ') toolchain.include_folders.emplace_back(trimmed(line));
      in_search_list = line.ends_with("search starts here:") || (in_search_list && line[0] == ' ');
    }
    return toolchain;
  }

  Compiled compile(const Unit& unit) override {
    std::string entries;
    for (std::size_t index = 0; index < unit.entries.size(); ++index) {
      constexpr std::string_view exported = "__attribute__((__visibility__(\"default\")))";
      entries += signature_definition(index, unit.entries[index], exported);
      entries += formatted(
          "extern \"C\" {} void burnish_entry_{}(void* const* burnish_arguments) {{ "
          "burnish_generated::call(&{}, burnish_arguments); }}\n",
          exported, index, unit.entries[index]);
    }
    if (unit.is_shipped) entries += needs_definition();
    const Path source = folders_.own / "unit.cpp";
    const Path output = folders_.own / "unit.so";
    write_file(source, assemble_source(unit, entry_support(), entries));
    fs::remove(output);

    const Finished finished = build_library(unit, source, output);
    Compiled compiled{.log = replaced(finished.output, source.string(), unit.file_name)};
    if (finished.wait_status != 0 || !fs::exists(output)) {
      if (compiled.log.empty()) {
        compiled.log = "error: the compiler " + describe_exit(finished.wait_status);
      }
      compiled.is_repeatable =
          compiled.log.find(": error: ") != std::string::npos && !failed_to_link(compiled.log);
      return compiled;
    }
    compiled.binary =
        std::make_shared<Binary>(Binary{.code = std::string(MappedFile(output).contents())});
    if (unit.is_shipped) compiled.binary->needs = read_needs(compiled.binary->code);
    for (std::size_t index = 0; index < unit.entries.size(); ++index) {
      add_described_entry(compiled, formatted("burnish_entry_{}", index));
    }
    return compiled;
  }

 private:
  Finished run(std::initializer_list<Arguments> parts, const Path& folder = {}) const {
    Command command{.program = program_,
                    .arguments = command_,
                    .directory = folder,
                    .variables = {{"LC_ALL", "C"}}};
    command.arguments.front() = program_.string();
    for (const Arguments& part : parts) {
      command.arguments.insert(command.arguments.end(), part.begin(), part.end());
    }
    return run_to_end(std::move(command));
  }

  // Reading the C++ and maths libraries' symbols is half of a link, and most kernels use neither.
  Finished build_library(const Unit& unit, const Path& source, const Path& output) {
    Arguments paths{"-iquote", unit.source_folder.string()};
    for (const Path& folder : unit.include_folders) paths.push_back("-I" + folder.string());
    const Arguments headers = header_arguments(unit, paths);
    const Arguments files{source.string(), "-shared", "-Wl,--no-undefined", "-o", output.string()};
    // The user's options follow ours, to override them and so that libraries follow their user.
    if (!needs_all_libraries_.contains(unit.file_name)) {
      Finished lean = run({default_options(),
                           paths,
                           headers,
                           files,
                           unit.options,
                           {"-nodefaultlibs", "-lgomp", "-lc", "-lgcc"}});
      if (!failed_to_link(lean.output)) return lean;
      needs_all_libraries_.insert(unit.file_name);
    }
    return run({default_options(), paths, headers, files, unit.options});
  }

  // Parsing standard headers is most of a small kernel's compile. The first compiler to need a set
  // of them twice precompiles it for all; the compiler uses that only where it is valid.
  Arguments header_arguments(const Unit& unit, const Arguments& paths) {
    constexpr int most_precompiled = 8;  // Each takes tens of megabytes.
    if (unit.leading_headers.empty()) return {};
    const std::string name = Hasher().add(unit.leading_headers, unit.options, paths).digest().hex();
    const Path shelf = folders_.common / "headers";
    fs::create_directory(shelf);
    const Path common_header = shelf / name / "leading.hpp";
    const Path precompiled = common_header.string() + ".gch";
    const std::string text = include_lines(unit.leading_headers);

    if (!seen_headers_.insert(name).second &&
        std::distance(fs::directory_iterator(shelf), {}) < most_precompiled &&
        fs::create_directory(common_header.parent_path())) {
      write_file(common_header, text);
      const Path partial = folders_.own / "partial.gch";
      const Arguments files{"-x", "c++-header",    "-c", common_header.string(),
                            "-o", partial.string()};
      if (run({default_options(), paths, unit.options, files}).wait_status == 0) {
        fs::rename(partial, precompiled);
      }
    }
    if (fs::exists(precompiled)) return {"-include", common_header.string()};
    const Path own_header = folders_.own / common_header.filename();
    write_file(own_header, text);
    return {"-include", own_header.string()};
  }

  CompilerFolders folders_;
  Arguments command_;
  Path program_;
  std::set<std::string> needs_all_libraries_;
  std::set<std::string> seen_headers_;
};

}  // namespace

std::unique_ptr<Compiler> make_cpp_compiler(const CompilerFolders& folders) {
  return std::make_unique<CppCompiler>(folders);
}

}  // namespace burnish
