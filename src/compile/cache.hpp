// Compiled code on disk, shared by every run. It is only a cache: a damaged entry is a miss, and
// a failure to write is ignored.
#pragma once

#include "core/digest.hpp"
#include "core/files.hpp"

namespace burnish {

class CompileCache {
 public:
  CompileCache(const Path& folder, std::uint64_t limit_bytes);

  // BURNISH_CACHE_DIR or the XDG cache folder, and BURNISH_CACHE_MB or 2 GiB.
  static CompileCache from_environment();

  // For what else is worth keeping between runs, and is never evicted. Nothing, if caching is off.
  std::optional<Path> folder_for(std::string_view purpose) const;

  std::optional<std::string> get(Digest key) const;
  void put(Digest key, std::string_view contents) const;

 private:
  Path path_of(Digest key) const;
  void account_for(std::uint64_t added_bytes) const;
  std::uint64_t evict_oldest() const;

  Path folder_;
  std::uint64_t limit_bytes_;
};

}  // namespace burnish
