// Files, descriptors and mappings that release themselves.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace burnish {

using Path = std::filesystem::path;

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  int release() { return std::exchange(number_, -1); }
  Path path() const;  // A name for it that only this process can open.

 private:
  int number_ = -1;
};

class Mapping {
 public:
  Mapping(std::size_t bytes, int protection, int flags, int descriptor, std::size_t offset = 0);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::span<std::byte> bytes() const { return bytes_; }
  void protect(int protection) const;

 private:
  std::span<std::byte> bytes_;
};

// A regular file's contents, without a copy.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  std::string_view contents() const;

 private:
  std::optional<Mapping> mapping_;
};

// A file that lives in memory and has no name.
Descriptor create_memory_file(const char* label, std::size_t bytes = 0);

bool is_readable_file(const Path& path);
void require_readable_file(const Path& path);  // Throws an InputError.

// At most `limit` bytes of the file; nothing if it cannot be read.
std::optional<std::string> try_read_file(const Path& path, std::size_t limit);
std::string read_from_start(const Descriptor& file, std::size_t limit);
bool write_all(int descriptor, std::string_view bytes);
void write_file(const Path& path, std::string_view bytes);
// All or nothing: a failure leaves any earlier file as it was.
void replace_file(const Path& path, const std::function<void(std::ostream&)>& write);
// The same, but a link of that name is replaced and not followed.
void replace_entry(const Path& path, const std::function<void(std::ostream&)>& write);

// Changes when the file is replaced or edited.
std::string file_stamp(const Path& path);

// The value of an environment variable that is set and not empty.
std::optional<std::string> environment_value(const char* name);

}  // namespace burnish
