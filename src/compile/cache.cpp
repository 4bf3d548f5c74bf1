#include "compile/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/error.hpp"
#include "core/format.hpp"

namespace burnish {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t checksum_length = 32;
constexpr std::uint64_t disk_block = 4096;

std::uint64_t space_for(std::uint64_t bytes) { return (bytes / disk_block + 1) * disk_block; }

std::string checksum(Digest key, std::string_view contents) {
  return Hasher().add(key, digest_of(contents)).digest().hex();
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  return error == std::errc() && end == text.end() ? std::optional(count) : std::nullopt;
}

}  // namespace

// A folder of our own, so that eviction never meets the user's files. Its name gives the format.
CompileCache::CompileCache(const Path& folder, std::uint64_t limit_bytes)
    : folder_(folder / "compiled-3"), limit_bytes_(limit_bytes) {}

CompileCache CompileCache::from_environment() {
  const Path home = environment_value("HOME").value_or(".");
  const Path user_cache = environment_value("XDG_CACHE_HOME").value_or(home / ".cache");
  const auto megabytes = parse_count(environment_value("BURNISH_CACHE_MB").value_or("2048"));
  if (!megabytes || *megabytes >> 40 != 0) {
    throw InputError({.file = "BURNISH_CACHE_MB"}, "must be a whole number of mebibytes");
  }
  return {environment_value("BURNISH_CACHE_DIR").value_or(user_cache / "burnish"),
          *megabytes << 20};
}

std::optional<Path> CompileCache::folder_for(std::string_view purpose) const {
  return limit_bytes_ > 0 ? std::optional(absolute(folder_).parent_path() / purpose) : std::nullopt;
}

Path CompileCache::path_of(Digest key) const {
  const std::string name = key.hex();
  return folder_ / name.substr(0, 1) / name;
}

std::optional<std::string> CompileCache::get(Digest key) const {
  const Path path = path_of(key);
  auto entry = try_read_file(path, limit_bytes_);
  if (!entry || entry->size() < checksum_length ||
      !entry->starts_with(checksum(key, std::string_view(*entry).substr(checksum_length)))) {
    return std::nullopt;
  }
  ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0);  // Eviction goes by the last use.
  return entry->substr(checksum_length);
}

void CompileCache::put(Digest key, std::string_view contents) const {
  const std::uint64_t bytes = space_for(checksum_length + contents.size());
  if (bytes > limit_bytes_) return;
  const Path path = path_of(key);
  const Path partial = formatted("{}.{}", path.string(), ::gettid());
  try {
    fs::create_directories(path.parent_path());
    write_file(partial, checksum(key, contents).append(contents));
    fs::rename(partial, path);
    account_for(bytes);
  } catch (const std::runtime_error&) {
    ::unlink(partial.c_str());
  }
}

// A running total, under a lock, saves walking the cache until it is full.
void CompileCache::account_for(std::uint64_t added_bytes) const {
  const Descriptor total_file(
      ::open((folder_ / "size").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (::flock(total_file.get(), LOCK_EX) != 0) return;
  const auto recorded = parse_count(read_from_start(total_file, 20));
  const bool fits = recorded && *recorded + added_bytes <= limit_bytes_;
  const std::uint64_t total = fits ? *recorded + added_bytes : evict_oldest();
  ::lseek(total_file.get(), 0, SEEK_SET);
  write_all(total_file.get(), formatted("{:020}", total));
}

std::uint64_t CompileCache::evict_oldest() const {
  std::vector<std::tuple<std::int64_t, std::int64_t, std::uint64_t, std::string>> entries;
  std::uint64_t total = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder_)) {
    struct stat status{};
    if (entry.path().filename().string().size() < checksum_length ||
        ::stat(entry.path().c_str(), &status) != 0) {
      continue;
    }
    const std::uint64_t bytes = space_for(static_cast<std::uint64_t>(status.st_size));
    entries.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, bytes, entry.path());
    total += bytes;
  }
  std::ranges::sort(entries);
  for (const auto& [seconds, nanoseconds, bytes, path] : entries) {
    if (total <= limit_bytes_ / 5 * 4) break;
    ::unlink(path.c_str());
    total -= bytes;
  }
  return total;
}

}  // namespace burnish
