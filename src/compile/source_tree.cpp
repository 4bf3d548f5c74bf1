#include "compile/source_tree.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace burnish {
namespace {

using Kind = SourceLine::Kind;
namespace fs = std::filesystem;

bool is_file(const Path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

bool has_extension(const Path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::find(extensions, path.extension().string()) != extensions.end();
}

}  // namespace

SourceTree::SourceTree(const DataFile& source, SearchPath search)
    : search_(std::move(search)), where_(source.where) {
  add(source.path, false);
  for (const std::string& name : search_.extra_files) resolve('"' + name, source.path, false);
  root_count_ = files_.size();
  for (std::size_t index = 0; index < files_.size(); ++index) read(index);
  digest_ = std::exchange(hasher_, {}).digest();
}

std::size_t SourceTree::add(const Path& path, bool is_system) {
  // Headers are looked for beside the name that was used, so only its folder's links are followed.
  const Path known_as = fs::weakly_canonical(path.parent_path()) / path.filename();
  const auto [entry, is_new] = indices_.try_emplace(known_as, files_.size());
  if (is_new) {
    files_.push_back({.path = known_as, .stamp = file_stamp(path), .is_system = is_system});
  }
  return entry->second;
}

void SourceTree::read(std::size_t index) {
  const Path path = files_[index].path;
  const bool is_system = files_[index].is_system;
  const MappedFile file(path);
  hasher_.add(digest_of(file.contents()));
  if (index > 0 && file.contents().find('\0') != std::string_view::npos) return;  // A library.
  if (file.contents().size() > max_source_bytes) {
    throw InputError(where_, formatted("{} is larger than the limit of {} for a source",
                                       path.string(), format_bytes(max_source_bytes)));
  }
  const std::string_view text = without_mark(file.contents());
  files_[index].is_marked = text.size() < file.contents().size();
  if (index == 0) {
    if (text.find('\0') != std::string_view::npos) {
      throw InputError(where_, formatted("{} holds NUL bytes; save it as UTF-8", path.string()));
    }
    text_ = text;
  }

  std::vector<SourceLine> lines = scan_source(text);
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const SourceLine& line = lines[at];
    pastes_ = pastes_ || std::ranges::find(line.tokens, "##") != line.tokens.end();
    if (!is_system) words_.insert(line.tokens.begin(), line.tokens.end());
    if (is_system && (line.kind == Kind::open_branch || line.kind == Kind::next_branch)) {
      system_tests_.insert(line.tokens.begin(), line.tokens.end());
    }
    if (line.kind != Kind::include || (is_system && line.header.empty())) continue;
    const auto targets =
        line.header.empty() ? everything_includable() : resolve(line.header, path, is_system);
    for (const std::size_t target : targets) {
      files_[index].includes.emplace(at, target);
      hasher_.add(at, target);
    }
  }
  if (!is_system) files_[index].lines = std::move(lines);
}

// Every match and not just the first, which covers #include_next.
std::vector<std::size_t> SourceTree::resolve(const std::string& header, const Path& from,
                                             bool from_system) {
  std::vector<std::size_t> found;
  std::vector<Path> absent;
  const auto look_in = [&](const Path& folder, bool is_system) {
    const Path path = folder / header.substr(1);
    if (is_file(path)) {
      found.push_back(add(path, is_system));
    } else if (!is_system) {
      absent.push_back(path);
    }
  };
  if (header[0] == '"') look_in(from.parent_path(), from_system);
  for (const Path& folder : search_.user) look_in(folder, false);
  if (!found.empty() && !from_system) absent_headers_.insert(absent.begin(), absent.end());
  for (const Path& folder : search_.system) look_in(folder, true);
  return found;
}

// For `#include MACRO`: whatever a string names, and every source under the user's folders.
std::vector<std::size_t> SourceTree::everything_includable() {
  if (std::exchange(computes_includes_, true)) return {};
  constexpr std::size_t most_entries = 20'000;
  std::set<Path> paths;
  std::size_t entries = 0;
  for (const Path& folder : search_.user) {
    std::error_code error;
    for (const auto& entry : fs::recursive_directory_iterator(
             folder, fs::directory_options::skip_permission_denied, error)) {
      if (++entries > most_entries) {
        throw InputError(where_, formatted("a macro names an included file, so all of {} has to be "
                                           "watched, and it holds more than {} files",
                                           folder.string(), most_entries));
      }
      const bool is_source =
          has_extension(entry.path(), {".h", ".hh", ".hpp", ".hxx", ".cuh", ".clh", ".inc", ".inl",
                                       ".def", ".c", ".cc", ".cpp", ".cxx", ".cu", ".cl"});
      if (is_source && is_file(entry.path())) paths.insert(entry.path());
    }
  }
  std::vector<std::size_t> found;
  found.reserve(paths.size());
  for (const Path& path : paths) found.push_back(add(path, false));
  for (const std::string& word : words_) {
    if (word.size() < 3 || word[0] != '"') continue;
    const auto named = resolve(word.substr(0, word.size() - 1), files_[0].path, false);
    found.insert(found.end(), named.begin(), named.end());
  }
  return found;
}

bool SourceTree::may_declare(const std::string& name) const {
  return words_.contains(name) || words_.contains("##");
}

std::vector<std::string> SourceTree::leading_headers(const Macros& macros) const {
  std::vector<std::string> headers;
  if (std::ranges::any_of(macros,
                          [&](const auto& macro) { return system_tests_.contains(macro.first); })) {
    return headers;
  }
  const File& source = files_.front();
  for (std::size_t at = 0; at < source.lines.size() && source.lines[at].header.starts_with('<');
       ++at) {
    const auto first = source.includes.lower_bound(at);
    if (!source.includes.contains(at) || !files_[first->second].is_system) break;
    headers.push_back(source.lines[at].header + '>');
  }
  return headers;
}

// A name that leads to different files from different places cannot stand for one, and is left out.
MarkedHeaders SourceTree::marked_headers() const {
  if (std::ranges::none_of(files_, &File::is_marked)) return {};
  std::map<std::string, std::set<std::size_t>> targets;
  for (const File& file : files_) {
    for (std::size_t at = 0; at < file.lines.size(); ++at) {
      if (file.lines[at].header.empty() || !file.includes.contains(at)) continue;
      targets[file.lines[at].header.substr(1)].insert(file.includes.lower_bound(at)->second);
    }
  }
  MarkedHeaders marked;
  for (const auto& [name, indices] : targets) {
    const File& header = files_[*indices.begin()];
    if (indices.size() == 1 && header.is_marked) marked[name] = header.path;
  }
  return marked;
}

std::vector<Path> SourceTree::user_files() const {
  std::vector<Path> paths;
  for (const File& file : files_) {
    if (!file.is_system) paths.push_back(file.path);
  }
  return paths;
}

void SourceTree::require_unchanged() const {
  for (const File& file : files_) {
    if (!file.is_system && file_stamp(file.path) != file.stamp) {
      throw InputError({.file = file.path.string()},
                       "changed during the run; run the command again for the new version");
    }
  }
}

const SourceTree& SourceShelf::tree_for(const DataFile& source, const SearchPath& search) {
  return trees_.try_emplace({source.path, search}, source, search).first->second;
}

std::set<Path> SourceShelf::user_files() const {
  std::set<Path> files;
  for (const auto& [key, tree] : trees_) {
    for (Path& file : tree.user_files()) files.insert(std::move(file));
  }
  return files;
}

std::set<Path> SourceShelf::absent_headers() const {
  std::set<Path> paths;
  for (const auto& [key, tree] : trees_) {
    paths.insert(tree.absent_headers().begin(), tree.absent_headers().end());
  }
  return paths;
}

void SourceShelf::require_unchanged() const {
  for (const auto& [key, tree] : trees_) tree.require_unchanged();
}

}  // namespace burnish
