#include "compile/search_path.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace burnish {
namespace {

// "-Wl,-L,lib" and "-DHEADER=<a.h>" hide words within words.
std::vector<std::string> words_in(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return std::string_view("=\"<>@").find(c) != std::string_view::npos; },
      ',');
  return split(text, ',');
}

// If the first word is one of the flags, takes it and its value, which may be the next word.
std::optional<std::string> take_value(std::span<const std::string>& words,
                                      std::initializer_list<std::string_view> flags) {
  for (const std::string_view flag : flags) {
    if (!words[0].starts_with(flag)) continue;
    const std::string attached(trimmed(std::string_view(words[0]).substr(flag.size())));
    const bool is_separate = attached.empty() && words.size() > 1;
    std::string value = is_separate ? words[1] : attached;
    words = words.subspan(is_separate ? 2 : 1);
    return value;
  }
  return std::nullopt;
}

bool may_name_a_file(const std::string& word) {
  const bool is_number = word.find_first_not_of("-.0123456789e") == std::string::npos;
  return !is_number && word.find_first_of("./") != std::string::npos;
}

}  // namespace

// It need not understand the options: any word in them that names a file is a dependency.
SearchPath search_path_of(const Unit& unit, const Macros& macros, const Toolchain& toolchain) {
  SearchPath search{.user = {unit.source_folder}, .system = toolchain.include_folders};
  search.user.insert(search.user.end(), unit.include_folders.begin(), unit.include_folders.end());
  const auto add_file = [&](const std::string& name) {
    if (!may_name_a_file(name)) return;
    search.extra_files.insert(search.extra_files.end(),
                              {name, (unit.working_folder / name).string()});
  };
  const auto add_library = [&](const std::string& name) {
    add_file(name);
    for (const Path& folder : toolchain.library_folders) add_file(folder / name);
  };

  const std::vector<std::string> all_words = words_in(joined(unit.options, ","));
  for (std::span words(all_words); !words.empty();) {
    if (const auto folder = take_value(
            words, {"-I", "-L", "-isystem", "-iquote", "-idirafter", "--include-path"})) {
      search.user.push_back(unit.working_folder / *folder);
    } else if (const auto file = take_value(words, {"-l:"})) {
      add_library(*file);
    } else if (const auto library = take_value(words, {"-l"})) {
      add_library(formatted("lib{}.a", *library));
      add_library(formatted("lib{}.so", *library));
    } else {
      add_file(take_value(words, {"-include", "-imacros", "-T", ""}).value_or(""));
    }
  }
  for (const auto& [name, value] : macros) std::ranges::for_each(words_in(value), add_file);
  return search;
}

}  // namespace burnish
