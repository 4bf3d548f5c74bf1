#include <iostream>

#include "builtin/builtin.hpp"
#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "recipe/json.hpp"

namespace burnish::cli {
namespace {

// The first sentence of the comment that opens the recipe.
std::string summary_in(std::string_view recipe) {
  if (!recipe.starts_with('#')) return "";
  const std::string_view line = trimmed(recipe.substr(1, recipe.find('\n')));
  return std::string(line.substr(0, formatted("{} ", line).find(". ")));
}

Json describe_builtin(const std::vector<builtin::File>& files) {
  Json json{{"name", files.front().recipe}, {"summary", summary_in(files.front().text)}};
  for (const builtin::File& file : files) json["files"].push_back(file.path);
  return json;
}

void list_builtins(Output output) {
  Json all = Json::array();
  std::string text;
  for (const std::string& name : builtin::names()) {
    const Json& added = all.emplace_back(describe_builtin(builtin::files_of(name)));
    text += formatted("{:<12} {}\n", name, added["summary"].get<std::string>());
  }
  std::cout << (output == Output::json ? dump({{"recipes", all}}) + "\n" : text);
}

void copy_builtin(const std::vector<builtin::File>& files, const Path& folder) {
  if (folder.empty()) throw InputError({.file = "--copy"}, "needs a folder");
  for (const builtin::File& file : files) {
    const Path path = folder / file.path;
    for (Path part = path; part.has_relative_path(); part = part.parent_path()) {
      if (exists(symlink_status(part)) && (part == path || !is_directory(part))) {
        throw InputError({.file = part}, "already exists; nothing was written");
      }
    }
  }
  builtin::write_files(files, folder);
}

}  // namespace

int run_recipes(const RecipesFlags& flags, Output output) {
  if (!flags.name) {
    list_builtins(output);
    return exit_success;
  }
  const std::vector<builtin::File> files = builtin::files_of(*flags.name);
  std::string text(files.front().text);
  Json json = describe_builtin(files);
  json["text"] = text;
  if (flags.folder) {
    copy_builtin(files, *flags.folder);
    const Path recipe = Path(*flags.folder) / files.front().path;
    json["recipe"] = recipe;
    text = formatted("Wrote {} to {}. Next:\n  burnish tune {}\n", counted(files.size(), "file"),
                     *flags.folder, shell_word(recipe));
  }
  std::cout << (output == Output::json ? dump(json) + "\n" : text);
  return exit_success;
}

}  // namespace burnish::cli
