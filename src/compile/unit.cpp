#include "compile/unit.hpp"

#include "compile/signature.hpp"
#include "core/format.hpp"

namespace burnish {
namespace {

// Raise it when the same unit should compile differently.
constexpr int generator_version = 1;

}  // namespace

Digest key_of(const Unit& unit, const Toolchain& toolchain, Digest sources) {
  static const Digest support = digest_of(entry_support());
  Hasher hasher;
  hasher.add(generator_version, support, toolchain.identity, unit.device.id.backend,
             unit.device.architecture, sources, unit.file_name, unit.leading_headers, unit.options,
             unit.entries, unit.symbols, unit.launch_shapes, unit.is_shipped);
  for (const auto& [name, value] : unit.macros) hasher.add(name, value);
  return hasher.digest();
}

std::string include_lines(const std::vector<std::string>& headers) {
  std::string lines;
  for (const std::string& header : headers) lines += formatted("#include {}\n", header);
  return lines;
}

std::string prologue_of(const Unit& unit, std::string_view before) {
  std::string text = formatted("#line 1 \"<burnish>\"\n{}\n#line 1 \"<parameters>\"\n", before);
  for (const auto& [name, value] : unit.macros) text += formatted("#define {} {}\n", name, value);
  std::string quoted = replaced(printable(unit.file_name, unit.file_name.size()), "\n", " ");
  quoted = replaced(replaced(quoted, "\\", "\\\\"), "\"", "\\\"");
  return text + formatted("#line 1 \"{}\"\n", quoted);
}

std::string assemble_source(const Unit& unit, std::string_view before, std::string_view after) {
  return formatted("{}{}\n\n#line 1 \"<entry>\"\n{}", prologue_of(unit, before), unit.text, after);
}

void add_portable_source(const Unit& unit, Binary& binary) {
  binary.portable = assemble_source(unit, "", "");
  binary.portable_options = joined(unit.options, " ");
}

std::string first_error(const std::string& log) {
  const std::vector<std::string> lines = split(log, '\n');
  for (const std::string_view sign : {"undefined reference", "error:", "error", "fatal"}) {
    for (const std::string& line : lines) {
      if (line.find(sign) != std::string::npos) return std::string(trimmed(line));
    }
  }
  return lines.empty() ? "the compiler failed without a message" : lines.front();
}

}  // namespace burnish
