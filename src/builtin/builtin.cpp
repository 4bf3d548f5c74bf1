#include "builtin/builtin.hpp"

#include <algorithm>
#include <ostream>

#include "builtin/file_symbols.inc"
#include "builtin/unpack.hpp"
#include "core/error.hpp"

namespace burnish::builtin {
namespace {

std::vector<File> all_files() {
  [[maybe_unused]] const auto text = [](const unsigned char* bytes, std::size_t size) {
    return std::string_view(reinterpret_cast<const char*>(bytes), size);
  };
  return {
#include "builtin/files.inc"
  };
}

}  // namespace

std::vector<std::string> names() {
  std::vector<std::string> found;
  for (const File& file : all_files()) {
    if (std::ranges::count(found, file.recipe) == 0) found.emplace_back(file.recipe);
  }
  return found;
}

std::vector<File> files_of(const std::string& name) {
  std::vector<File> files = all_files();
  std::erase_if(files, [&](const File& file) { return file.recipe != name; });
  if (files.empty()) throw InputError(unknown_name("built-in recipe", name, names()));
  return files;
}

bool is_meant_by(const Path& argument) {
  const std::string text = argument.string();
  std::error_code error;
  return !text.empty() && text.find_first_of("./") == std::string::npos &&
         (!exists(argument, error) ||
          (is_directory(argument, error) && std::ranges::count(names(), text) > 0));
}

Path recipe_file_for(const Path& argument) {
  if (!is_meant_by(argument)) return argument;
  const std::string name = argument.string();
  if (std::ranges::count(names(), name) == 0) {
    throw InputError({.file = name},
                     "no such file, and " + unknown_name("built-in recipe", name, names()));
  }
  const std::vector<File> files = files_of(name);
  return unpacked(files) / files.front().path;
}

void write_files(const std::vector<File>& files, const Path& folder) {
  for (const File& file : files) {
    create_directories((folder / file.path).parent_path());
    replace_entry(folder / file.path, [&](std::ostream& out) { out << file.text; });
  }
}

}  // namespace burnish::builtin
