#include "runtime/bundle_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "core/format.hpp"
#include "runtime/bundle_generated.h"
#include "runtime/decode.hpp"

namespace burnish::runtime {

static_assert(sizeof(BundleHeader) == 40);

// It is read and not mapped, so that what loads is what was checked, whatever becomes of the file.
BundleFile::BundleFile(const Path& path) : name_(path.string()) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file.is_open() || ::fstat(file.get(), &status) != 0) throw_errno("read " + name_);
  if (!S_ISREG(status.st_mode)) refuse("is not a regular file");
  const BundleHeader header =
      read_header(read_from_start(file, sizeof(BundleHeader)), status.st_size);
  char* room = make_room(header.payload_bytes);
  for (std::size_t done = 0; done < payload_.size();) {
    const ssize_t count = ::read(file.get(), room + done, payload_.size() - done);
    if (count == 0) refuse("was cut short while it was read");
    if (count < 0 && errno != EINTR) throw_errno("read " + name_);
    done += std::max<ssize_t>(count, 0);
  }
  verify(header);
}

BundleFile::BundleFile(std::string_view bytes, Keeping keeping) : name_("the bundle") {
  const BundleHeader header = read_header(bytes, bytes.size());
  bytes.remove_prefix(sizeof header);
  payload_ = bytes;
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(double) == 0;
  if (keeping == Keeping::copy || !is_aligned) {
    std::memcpy(make_room(bytes.size()), bytes.data(), bytes.size());
  }
  verify(header);
}

void BundleFile::refuse(std::string_view cause) const {
  throw BundleError(formatted("{} {}", name_, cause));
}

BundleHeader BundleFile::read_header(std::string_view start, std::uint64_t total_bytes) const {
  BundleHeader header;
  if (!start.starts_with({header.magic.data(), header.magic.size()})) {
    refuse("does not start as a bundle does");
  }
  if (start.size() < sizeof header) refuse("is cut short");
  std::memcpy(&header, start.data(), sizeof header);
  if (header.format_version != bundle_format_version) {
    refuse(formatted("has format {}, and this version of Burnish reads format {}",
                     header.format_version, bundle_format_version));
  }
  if (header.reserved != 0 || header.payload_bytes == 0 ||
      header.payload_bytes > max_payload_bytes) {
    refuse("is damaged: its header makes no sense");
  }
  if (const std::uint64_t stated = sizeof header + header.payload_bytes; stated != total_bytes) {
    refuse(formatted("is {}: it has {} bytes, and should have {}",
                     total_bytes < stated ? "cut short" : "damaged", total_bytes, stated));
  }
  return header;
}

char* BundleFile::make_room(std::size_t bytes) {
  copy_.emplace(bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);
  auto* room = reinterpret_cast<char*>(copy_->bytes().data());
  payload_ = {room, bytes};
  return room;
}

void BundleFile::verify(const BundleHeader& header) {
  if (digest_of(payload_) != header.checksum) refuse("is damaged: its checksum is wrong");
  constexpr unsigned deepest = 16;
  // A table takes four bytes or more, so more than this many would have to be shared.
  const auto most_tables = static_cast<flatbuffers::uoffset_t>(payload_.size() / 4);
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(payload_.data()),
                                 payload_.size(), deepest, most_tables);
  if (!stored::VerifyBundleBuffer(verifier)) refuse("is damaged: its tables make no sense");
  for (const stored::Recipe* recipe : *stored::GetBundle(payload_.data())->recipes()) {
    recipe_ids_.push_back(recipe->id()->str());
  }
  if (recipe_ids_.empty()) refuse("holds no recipe");
}

BundledRecipe BundleFile::decode(std::size_t recipe) const {
  try {
    return decode_recipe(*stored::GetBundle(payload_.data())->recipes()->Get(recipe));
  } catch (const InputError& error) {
    refuse(formatted("is damaged: {}", error.what()));
  }
}

}  // namespace burnish::runtime
