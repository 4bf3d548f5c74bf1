// Checks of a request's fields. Mistakes are InputErrors that name the field.
#pragma once

#include <array>
#include <cstdint>

#include "burnish/ops.h"
#include "c_api/boundary.hpp"

namespace burnish::ops {

// As recipes spell them, in the order of burnish_type.
constexpr std::array type_names{"f32", "u8", "i8", "i32", "bf16"};

constexpr std::int64_t bytes_of(burnish_type type) { return std::array{4, 1, 1, 4, 2}[type]; }

// Of an enum with `count` values.
template <class Enum>
Enum known(const Enum& field, const char* name, std::size_t count) {
  const std::uint32_t number = c_api::number_in(field);
  if (number >= count) throw InputError(formatted("{} has the unknown value {}", name, number));
  return field;
}

inline burnish_type known(const burnish_type& field, const char* name) {
  return known(field, name, type_names.size());
}

void require_within(const char* name, std::int64_t value, std::int64_t least, std::int64_t most);

// The size of an axis that the request's rank may leave out, which makes it 1.
std::int64_t optional_size(const char* name, std::int64_t given, bool is_within_rank,
                           std::int64_t most);

// One axis of a buffer, which is not empty, and the field that has its stride.
struct Step {
  Step(const char* field, std::int64_t steps, std::int64_t given)
      : name(field), count(steps), stride(given) {}

  // After this, sums of a few extents cannot overflow, even in bytes.
  void default_to(std::int64_t dense);
  // The extent of this axis, around steps that each have the `inner` one and may not overlap.
  std::int64_t around(std::int64_t inner, const char* inner_name) const;

  const char* name;
  std::int64_t count;
  std::int64_t stride;
};

inline bool overlap(const void* first, std::int64_t first_bytes, const void* second,
                    std::int64_t second_bytes) {
  const auto one = reinterpret_cast<std::uintptr_t>(first);
  const auto other = reinterpret_cast<std::uintptr_t>(second);
  return one < other + second_bytes && other < one + first_bytes;
}

}  // namespace burnish::ops
