// The built-in operators' recipes. The command holds their files, and unpacks them to use one.
#pragma once

#include <vector>

#include "core/files.hpp"

namespace burnish::builtin {

struct File {
  std::string_view recipe{};
  std::string_view path{};  // Within the recipe's folder.
  std::string_view text{};
};

std::vector<std::string> names();
// The .toml file first. Throws an InputError that gives the nearest name.
std::vector<File> files_of(const std::string& name);

// Whether it is a bare name, which no file has.
bool is_meant_by(const Path& argument);
// The argument itself, or the unpacked file of the built-in recipe that it means.
Path recipe_file_for(const Path& argument);

void write_files(const std::vector<File>& files, const Path& folder);

}  // namespace burnish::builtin
