#include "device/device_info.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/format.hpp"

namespace burnish {
namespace {

const std::array<std::string, all_backends.size()>& backend_names() {
  static const std::array<std::string, all_backends.size()> names{"cuda", "opencl", "cpu"};
  return names;
}

}  // namespace

const std::string& name_of(Backend backend) {
  return backend_names()[static_cast<std::size_t>(backend)];
}

std::string_view language_of(Backend backend) {
  constexpr std::array<std::string_view, all_backends.size()> languages{"CUDA", "OpenCL", "C++"};
  return languages[static_cast<std::size_t>(backend)];
}

std::string DeviceId::text() const {
  return backend == Backend::cpu ? name_of(backend) : formatted("{}:{}", name_of(backend), index);
}

const DeviceInfo& Inventory::at(DeviceId id) const {
  if (devices.empty()) {
    throw SystemError(formatted("{} is unavailable: {}", name_of(id.backend), why_none));
  }
  if (id.index < 0 || std::cmp_greater_equal(id.index, devices.size())) {
    throw SystemError(formatted("there is no {}:{}; `burnish devices` lists those there are",
                                name_of(id.backend), id.index));
  }
  return devices[static_cast<std::size_t>(id.index)];
}

DeviceId parse_device_id(std::string_view text, const Location& where) {
  const std::size_t colon = text.find(':');
  const std::string_view name = text.substr(0, colon);
  const auto* found = std::ranges::find(backend_names(), name);
  if (found == backend_names().end()) {
    throw InputError(where, unknown_name("backend", name, backend_names()));
  }
  DeviceId id{.backend = static_cast<Backend>(found - backend_names().begin())};
  if (colon == std::string_view::npos) return id;
  const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), id.index);
  if (error != std::errc() || end != text.end() || id.index < 0) {
    throw InputError(where, formatted("'{}' needs a device number, as in {}:0", text, name));
  }
  return id;
}

}  // namespace burnish
