#include "probe/sources.hpp"

#include <openssl/sha.h>

#include <algorithm>

#include "core/format.hpp"

namespace burnish::probe {
namespace {

Path folder_of(const Path& file) { return weakly_canonical(absolute(file).parent_path()); }

}  // namespace

std::vector<SourceEdit> read_sources(const Draft& draft) {
  std::vector<SourceEdit> sources;
  for (const SourceTree* tree : draft.sources) {
    for (const Path& path : tree->user_files()) {
      const MappedFile file(path);
      const bool is_library = file.contents().find('\0') != std::string_view::npos;
      if (is_library || std::ranges::count(sources, path, &SourceEdit::file) > 0) continue;
      sources.push_back(
          {.file = path, .text = with_plain_line_ends(without_mark(file.contents()))});
    }
  }
  return sources;
}

std::string relative_name(const Path& file, const Path& recipe) {
  return (folder_of(file) / file.filename()).lexically_relative(folder_of(recipe)).string();
}

Path file_named(const std::string& name, const Path& recipe) { return folder_of(recipe) / name; }

std::string sha256_of(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data()) ==
      nullptr) {
    throw SystemError("OpenSSL cannot compute SHA-256");
  }
  std::string hex;
  for (const unsigned char byte : digest) hex += formatted("{:02x}", byte);
  return hex;
}

FileRecord record_of(const Path& file, std::string name, std::string role) {
  const MappedFile mapped(file);
  std::string sha256 = sha256_of(mapped.contents());
  return {.path = std::move(name),
          .role = std::move(role),
          .bytes = mapped.contents().size(),
          .sha256 = std::move(sha256)};
}

void record_sources(const SourceShelf& shelf, Evidence& evidence) {
  const Recipe& recipe = *evidence.recipe;
  std::vector<FileRecord>& records = evidence.sources;
  const auto add = [&](const Path& file, const char* role) {
    std::string name = relative_name(file, recipe.path);
    if (std::ranges::count(records, name, &FileRecord::path) == 0) {
      records.push_back(record_of(file, std::move(name), role));
    }
  };
  add(recipe.path, "recipe");
  for (const auto& [spec, contents] : recipe.buffers) {
    if (contents.file) add(contents.file->path, "data");
    const auto* file = contents.expected ? std::get_if<DataFile>(&*contents.expected) : nullptr;
    if (file != nullptr) add(file->path, "data");
  }
  for (const Path& file : shelf.user_files()) add(file, "code");
  shelf.require_unchanged();  // So these are the digests of what was compiled.
  for (const Path& file : shelf.absent_headers()) {
    evidence.absent_headers.push_back(relative_name(file, recipe.path));
  }
}

void require_no_source(const Path& file, const Evidence& evidence) {
  for (const FileRecord& source : evidence.sources) {
    std::error_code error;
    if (!equivalent(file, file_named(source.path, evidence.recipe->path), error)) continue;
    throw InputError({.file = file.string()},
                     "is one of the recipe's own files, which this would destroy; write elsewhere");
  }
}

}  // namespace burnish::probe
