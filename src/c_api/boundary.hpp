// What crosses the C boundary: structs of any size going in and out, and exceptions becoming
// statuses.
#pragma once

#include <burnish/runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "core/error.hpp"
#include "core/format.hpp"

namespace burnish::c_api {

extern const char* const library_name;  // Each library that has this boundary defines it.

// A failure that already has its status.
class Refusal : public std::runtime_error {
 public:
  Refusal(burnish_status code, const std::string& message)
      : std::runtime_error(message), status(code) {}

  burnish_status status;
};

// Writes the exception that is being handled to `error`, if that is there and long enough.
burnish_status report_exception(burnish_error* error) noexcept;

template <class Work>
burnish_status guarded(burnish_error* error, const Work& work) noexcept {
  try {
    work();
    return BURNISH_OK;
  } catch (...) {
    return report_exception(error);
  }
}

template <class Target>
Target& required(Target* pointer, const char* name) {
  if (pointer == nullptr) {
    throw InputError(formatted("{} is null", name));
  }
  return *pointer;
}

// C lets an enum hold any value, and C++ does not.
template <class Enum>
std::uint32_t number_in(const Enum& field) {
  std::uint32_t number = 0;
  std::memcpy(&number, &field, sizeof number);
  return number;
}

// A struct's size before any field was appended to it.
template <class Struct>
constexpr std::size_t first_size = sizeof(Struct);
template <>
inline constexpr std::size_t first_size<burnish_request> =
    offsetof(burnish_request, will_set_fixed);

// Of a struct that is at least `least` bytes long.
std::size_t stated_size(const void* object, std::size_t least, const char* name);
// A later header's fields must be zero: that is their default, and we know nothing else of them.
void require_zero_tail(std::string_view bytes, std::size_t known, const char* name);

// The fields that an earlier header lacks become zero.
template <class Struct>
Struct read_struct(const void* from, const char* name) {
  const std::size_t size = stated_size(from, first_size<Struct>, name);
  require_zero_tail({static_cast<const char*>(from), size}, sizeof(Struct), name);
  Struct copy{};
  std::memcpy(&copy, from, std::min(size, sizeof copy));
  return copy;
}

// The first item's size is the array's stride. It allocates only if `converted` has no room.
template <class Struct, class Item>
void read_array(const Struct* items, std::size_t count, const char* name,
                Item (*convert)(const Struct&), std::vector<Item>& converted) {
  constexpr std::size_t most = 1024;
  if (count > most) throw InputError(formatted("there may be at most {} of {}", most, name));
  converted.clear();
  const std::size_t stride = count == 0 ? 0 : stated_size(items, first_size<Struct>, name);
  for (std::size_t at = 0; at < count; ++at) {
    const void* item = reinterpret_cast<const char*>(items) + at * stride;
    if (stated_size(item, first_size<Struct>, name) != stride) {
      throw Refusal(BURNISH_ABI_MISMATCH,
                    formatted("every {} of an array must have the same struct_size", name));
    }
    converted.push_back(convert(read_struct<Struct>(item, name)));
  }
}

// A later header's fields become zero.
template <class Struct>
void write_struct(Struct* to, Struct value, const char* name) {
  value.struct_size = stated_size(to, sizeof value, name);
  std::memset(static_cast<void*>(to), 0, value.struct_size);
  std::memcpy(to, &value, sizeof value);
}

}  // namespace burnish::c_api
