// What crosses the C boundary: structs of any size going in and out, and exceptions becoming
// statuses.
#pragma once

#include <burnish/runtime.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "core/error.hpp"
#include "core/format.hpp"

namespace burnish::c_api {

class AbiMismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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

// Of a struct that is at least `known` bytes long, which is all of it while no field has been
// appended. Whoever appends one makes this the first version's size.
std::size_t stated_size(const void* object, std::size_t known, const char* name);
// A later header's fields must be zero: that is their default, and we know nothing else of them.
void require_zero_tail(const void* object, std::size_t known, const char* name);

template <class Struct>
Struct read_struct(const void* from, const char* name) {
  require_zero_tail(from, sizeof(Struct), name);
  Struct copy;
  std::memcpy(&copy, from, sizeof copy);
  return copy;
}

// The first item's size is the array's stride.
template <class Struct, class Convert>
auto read_array(const Struct* items, std::size_t count, const char* name, const Convert& convert) {
  constexpr std::size_t most = 1024;
  if (count > most) throw InputError(formatted("there may be at most {} of {}", most, name));
  std::vector<decltype(convert(*items))> converted;
  converted.reserve(count);
  const std::size_t stride = count == 0 ? 0 : stated_size(items, sizeof(Struct), name);
  for (std::size_t at = 0; at < count; ++at) {
    const void* item = reinterpret_cast<const char*>(items) + at * stride;
    if (stated_size(item, sizeof(Struct), name) != stride) {
      throw AbiMismatch(formatted("every {} of an array must have the same struct_size", name));
    }
    converted.push_back(convert(read_struct<Struct>(item, name)));
  }
  return converted;
}

// A later header's fields become zero.
template <class Struct>
void write_struct(Struct* to, Struct value, const char* name) {
  value.struct_size = stated_size(to, sizeof value, name);
  std::memset(static_cast<void*>(to), 0, value.struct_size);
  std::memcpy(to, &value, sizeof value);
}

}  // namespace burnish::c_api
