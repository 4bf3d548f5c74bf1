#include "device/cuda/cuda_memory.hpp"

#include "device/host.hpp"

namespace burnish::cuda {
namespace {

class PlainMemory final : public Memory {
 public:
  explicit PlainMemory(std::size_t bytes) {
    check(driver().allocate(&start_, bytes + allocation_alignment));
    handle = round_up(start_, allocation_alignment);
  }
  ~PlainMemory() override { driver().free(start_); }

 private:
  Address start_ = 0;
};

// The middle third of a reserved range.
class FencedMemory final : public Memory {
 public:
  // Not a constructor, so that the destructor undoes the steps that succeeded.
  void acquire(int device, std::size_t bytes, Flank flank) {
    const AllocationProperties properties{.location = {.device = device}};
    const MemoryAccess access{.location = properties.location};
    Size granule = 0;
    check(driver().granularity(&granule, &properties, 0));
    mapped_bytes_ = round_up(bytes, granule);
    check(driver().reserve(&reserved_, 3 * mapped_bytes_, granule, 0, 0));

    std::uint64_t pages = 0;
    check(driver().create_pages(&pages, mapped_bytes_, &properties, 0));
    const Result mapping = driver().map(reserved_ + mapped_bytes_, mapped_bytes_, 0, pages, 0);
    driver().release_pages(pages);  // The mapping keeps them.
    check(mapping);
    handle = reserved_ + (flank == Flank::start ? mapped_bytes_ : 2 * mapped_bytes_ - bytes);
    check(driver().set_access(reserved_ + mapped_bytes_, mapped_bytes_, &access, 1));
  }

  ~FencedMemory() override {
    driver().synchronize_context();  // Unlike freeing, unmapping does not wait for its users.
    if (handle != 0) driver().unmap(reserved_ + mapped_bytes_, mapped_bytes_);
    if (reserved_ != 0) driver().unreserve(reserved_, 3 * mapped_bytes_);
  }

 private:
  Address reserved_ = 0;
  Size mapped_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Memory> allocate_plain(std::size_t bytes) {
  return std::make_unique<PlainMemory>(bytes);
}

std::unique_ptr<Memory> allocate_fenced(int device, std::size_t bytes, Flank flank) {
  auto memory = std::make_unique<FencedMemory>();
  memory->acquire(device, bytes, flank);
  return memory;
}

}  // namespace burnish::cuda
