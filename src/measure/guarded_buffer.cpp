#include "measure/guarded_buffer.hpp"

#include <algorithm>
#include <cstring>

#include "core/format.hpp"
#include "device/host.hpp"
#include "measure/compare.hpp"
#include "measure/markers.hpp"

namespace burnish {
namespace {

// A few rows of an image, at little cost to each check.
std::size_t band_bytes(const PlannedBuffer& buffer) {
  return round_up(std::min<std::size_t>(buffer.bytes() / 16 + 1, 128 << 10), allocation_alignment);
}

struct Margins {
  std::size_t front = 0;
  std::size_t back = 0;
};

// Between bands, the data's address is a multiple of its alignment and not of twice that, so a
// kernel that assumes more fails here and not in the user's program.
Margins margins_for(const PlannedBuffer& buffer, const Placement& placement,
                    const DeviceInfo& device) {
  using enum Placement::Kind;
  const std::size_t band = band_bytes(buffer);
  const bool is_placed = placement.only.empty() || placement.only == buffer.name;
  const Placement::Kind kind = is_placed ? placement.kind : between_bands;
  const auto chosen = placement.alignments.find(buffer.name);
  const bool is_chosen = chosen != placement.alignments.end();
  const std::size_t alignment =
      std::max<std::size_t>(is_chosen ? chosen->second : buffer.alignment, device.min_alignment);
  if (kind == against_end) return {.front = band};
  if (kind == misaligned) return {.front = band, .back = band};
  if (kind == near_end) {
    return {.front = band, .back = round_up(buffer.bytes(), alignment) - buffer.bytes()};
  }
  const std::size_t front = kind == against_start ? 0 : band + alignment;
  const std::size_t end = front + buffer.bytes();
  return {.front = front, .back = round_up(end + band, allocation_alignment) - end};
}

}  // namespace

GuardedBuffer::GuardedBuffer(Device& device, PlannedBuffer spec, std::size_t index,
                             const Placement& placement)
    : device_(&device),
      spec_(std::move(spec)),
      guard_(guard_value(spec_, index)),
      gap_value_(guard_) {
  if (std::cmp_greater(spec_.bytes(), device.info().max_allocation)) {
    throw DeviceError(formatted("a buffer is larger than the device: '{}' takes {}", spec_.name,
                                format_bytes(spec_.bytes())));
  }
  const auto [front, back] = margins_for(spec_, placement, device.info());
  front_bytes_ = front;
  total_bytes_ = front + spec_.bytes() + back;
  memory_ = device.allocate_against(total_bytes_, front == 0 ? Flank::start : Flank::end);
  fill_all(device, whole(), guard_);
  if (spec_.is_output() && spec_.layout.has_gaps()) {
    used_offsets_ = burnish::used_offsets(spec_.layout);
  }
}

void GuardedBuffer::poison(Scalar value) {
  fill_all(*device_, data(), value);
  gap_value_ = value;
}

GuardedBuffer::View GuardedBuffer::view(std::vector<std::byte>& staging) const {
  const std::byte* start = memory_->host_address();
  if (start == nullptr) {
    staging.resize(std::max(staging.size(), total_bytes_));
    device_->copy_out(staging.data(), whole());
    start = staging.data();
  } else {
    device_->wait();
  }
  const std::span all(start, total_bytes_);
  return {.data = all.subspan(front_bytes_, spec_.bytes()),
          .surroundings = check_surroundings(all)};
}

Verdict GuardedBuffer::check_surroundings(std::span<const std::byte> all) const {
  const std::size_t size = size_of(spec_.type);
  const auto fault = [&](std::string_view where, std::int64_t offset) {
    return Verdict{
        .outcome = Outcome::memory_error,
        .message = formatted("wrote {} '{}': at offset {}, where it has {}", where, spec_.name,
                             offset, counted(spec_.layout.extent(), "element"))};
  };
  if (const auto at = find_other_than(all.first(front_bytes_), guard_)) {
    return fault("before the start of", static_cast<std::int64_t>(*at - front_bytes_ / size));
  }
  if (const auto at = find_other_than(all.subspan(front_bytes_ + spec_.bytes()), guard_)) {
    return fault("past the end of", static_cast<std::int64_t>(spec_.layout.extent() + *at));
  }
  const auto begin = used_offsets_.begin();
  for (auto gap = std::find(begin, used_offsets_.end(), std::byte{0});
       gap != used_offsets_.end();) {
    const auto gap_end = std::find(gap, used_offsets_.end(), std::byte{1});
    const auto elements = all.subspan(front_bytes_ + (gap - begin) * size, (gap_end - gap) * size);
    if (const auto at = find_other_than(elements, gap_value_)) {
      return fault("between the rows of", (gap - begin) + static_cast<std::int64_t>(*at));
    }
    gap = std::find(gap_end, used_offsets_.end(), std::byte{0});
  }
  return {};
}

}  // namespace burnish
