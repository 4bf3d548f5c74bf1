#include "builtin/unpack.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "compile/cache.hpp"
#include "core/error.hpp"
#include "core/format.hpp"

namespace burnish::builtin {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  explicit ScratchFolder(const Path& parent) {
    std::string name = absolute(parent) / "burnish-recipes-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) throw_errno("make a folder in " + parent.string());
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    if (::getpid() == owner_) fs::remove_all(path_, ignored);  // Not when a forked child exits.
  }

  const Path& path() const { return path_; }

 private:
  Path path_;
  pid_t owner_ = ::getpid();
};

// The folder appears whole, and a file that is right is never replaced: a run that is reading it
// would take that for an edit.
Path unpacked_in(const Path& parent, std::vector<File> files) {
  Hasher hasher;
  for (const File& file : files) hasher.add(file.path, file.text);
  Path folder = parent / formatted("{}-{}", files.front().recipe, hasher.digest().hex());
  if (!exists(folder)) {
    create_directories(parent);
    const ScratchFolder scratch(parent);
    write_files(files, scratch.path() / "new");
    std::error_code another_was_first;
    fs::rename(scratch.path() / "new", folder, another_was_first);
  }
  std::erase_if(files, [&](const File& file) {
    return try_read_file(folder / file.path, file.text.size() + 1) == file.text;
  });
  write_files(files, folder);
  return folder;
}

Path unpacked_privately(const std::vector<File>& files) {
  static const ScratchFolder scratch(environment_value("TMPDIR").value_or("/tmp"));
  return unpacked_in(scratch.path(), files);
}

}  // namespace

Path unpacked(const std::vector<File>& files) {
  const std::optional<Path> cached = CompileCache::from_environment().folder_for("recipes");
  if (!cached) return unpacked_privately(files);
  try {
    return unpacked_in(*cached, files);
  } catch (const std::runtime_error&) {
    return unpacked_privately(files);
  }
}

}  // namespace burnish::builtin
