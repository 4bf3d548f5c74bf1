// A bundle's bytes, checked. Nothing here loads code.
#pragma once

#include <array>

#include "core/files.hpp"
#include "runtime/contents.hpp"

namespace burnish::runtime {

constexpr std::uint32_t bundle_format_version = 1;
constexpr std::uint64_t max_payload_bytes = (std::uint64_t{1} << 31) - 2;  // FlatBuffers' own.

// Little-endian. The payload follows it.
struct BundleHeader {
  std::array<char, 8> magic{'\x89', 'B', 'U', 'R', 'N', 'I', 'S', 'H'};
  std::uint32_t format_version = bundle_format_version;
  std::uint32_t reserved = 0;
  std::uint64_t payload_bytes = 0;
  Digest checksum{};  // Of the payload.
};

class BundleError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Every member may throw a BundleError.
class BundleFile : public Pinned {
 public:
  enum class Keeping : std::uint8_t { copy, borrow };
  explicit BundleFile(const Path& path);
  BundleFile(std::string_view bytes, Keeping keeping);

  const std::vector<std::string>& recipe_ids() const { return recipe_ids_; }
  // Its code stays in this file's bytes.
  BundledRecipe decode(std::size_t recipe) const;

 private:
  [[noreturn]] void refuse(std::string_view cause) const;
  BundleHeader read_header(std::string_view start, std::uint64_t total_bytes) const;
  char* make_room(std::size_t bytes);
  void verify(const BundleHeader& header);

  std::string name_;
  std::optional<Mapping> copy_;
  std::string_view payload_;
  std::vector<std::string> recipe_ids_;
};

}  // namespace burnish::runtime
