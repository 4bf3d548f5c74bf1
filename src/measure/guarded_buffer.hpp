// A buffer on a device, between two bands of a known value that no kernel may change.
#pragma once

#include "measure/trial.hpp"
#include "plan/plan.hpp"

namespace burnish {

// Bands show stray writes. Against a guard page, a buffer has no band on that side, and a stray
// read faults too.
struct Placement {
  enum class Kind : std::uint8_t {
    between_bands,
    against_start,
    against_end,  // Exactly, and so only as aligned as its size is.
    near_end,     // As near as its alignment allows.
    misaligned,   // Between bands, at the alignment that `against_end` gives.
  };

  Kind kind = Kind::between_bands;
  std::string only{};                               // The one buffer to place so, if not all.
  std::map<std::string, std::size_t> alignments{};  // By buffer, in place of the recipe's.

  auto operator<=>(const Placement&) const = default;
};

class GuardedBuffer {
 public:
  // `index` is its place among a plan's buffers.
  GuardedBuffer(Device& device, PlannedBuffer spec, std::size_t index, const Placement& placement);

  const PlannedBuffer& spec() const { return spec_; }
  Span whole() const { return {.memory = memory_.get(), .bytes = total_bytes_}; }
  Span data() const { return whole().part(front_bytes_, spec_.bytes()); }
  Scalar guard() const { return guard_; }

  // Fills the data and its gaps.
  void poison(Scalar value);
  Scalar gap_value() const { return gap_value_; }
  std::span<const std::byte> used_offsets() const { return used_offsets_; }  // Empty if no gaps.

  // The data as it is now, and whether all around it is intact. `staging` may back the view.
  struct View {
    std::span<const std::byte> data;
    Verdict surroundings;
  };
  View view(std::vector<std::byte>& staging) const;

 private:
  Verdict check_surroundings(std::span<const std::byte> all) const;

  Device* device_;
  PlannedBuffer spec_;
  Scalar guard_;
  Scalar gap_value_;
  std::size_t front_bytes_ = 0;
  std::size_t total_bytes_ = 0;
  std::unique_ptr<Memory> memory_;
  std::vector<std::byte> used_offsets_;
};

}  // namespace burnish
