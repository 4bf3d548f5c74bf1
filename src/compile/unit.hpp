// One run of a compiler: all that goes in, and what comes out.
#pragma once

#include "compile/source_tree.hpp"
#include "plan/program.hpp"

namespace burnish {

struct Toolchain {
  std::string name{};  // For people: "g++ 12.2.0".
  Digest identity{};   // Changes whenever its output might.
  std::vector<Path> include_folders{};
  std::vector<Path> library_folders{};
};

// Other contents for one of the user's files, which itself is left alone.
struct SourceEdit {
  Path file{};
  std::string text{};
};

struct Unit {
  Digest key{};  // Equal for units that give the same code.
  DeviceInfo device{};
  std::string file_name{};
  std::string text{};
  std::vector<std::string> leading_headers{};
  MarkedHeaders marked_headers{};
  Macros macros{};
  std::vector<std::string> options{};
  Path working_folder{};  // Relative paths in options start here.
  Path source_folder{};
  std::vector<Path> include_folders{};
  std::vector<std::string> entries{};
  std::vector<std::string> symbols{};
  std::vector<std::string> launch_shapes{};  // For a driver that compiles for each block size.
  std::vector<SourceEdit> replaced_files{};  // All the user's, if a header is edited.
  bool is_shipped = false;  // For a bundle: it has to run on other machines, and at any shape.
};

struct Compiled {
  std::shared_ptr<Binary> binary{};  // Null if it failed.
  std::string log{};
  Seconds time{};
  bool timed_out = false;
  bool is_repeatable = true;  // A failure that the machine caused, or may have, is not.
};

// `sources` stands for the text and all that it includes.
Digest key_of(const Unit& unit, const Toolchain& toolchain, Digest sources);

// The text for the compiler. `before` precedes the macros; `after` follows the user's source.
std::string assemble_source(const Unit& unit, std::string_view before, std::string_view after);
std::string prologue_of(const Unit& unit, std::string_view before);
std::string include_lines(const std::vector<std::string>& headers);

// All that a driver needs to build a shipped OpenCL unit.
void add_portable_source(const Unit& unit, Binary& binary);

// The line of a compiler's log that best says what went wrong.
std::string first_error(const std::string& log);

}  // namespace burnish
