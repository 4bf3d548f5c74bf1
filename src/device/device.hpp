// The interface behind which every backend sits. Work runs in order, and perhaps after the call.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <variant>

#include "core/element_type.hpp"
#include "core/layout.hpp"
#include "core/time.hpp"
#include "device/device_info.hpp"
#include "device/host.hpp"

namespace burnish {

// The device refused or failed. If `wait` throws one too, the device is lost to this process.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The base of objects that own a driver's handle.
class Pinned {
 public:
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  virtual ~Pinned() = default;
};

class Memory : public Pinned {
 public:
  // Where the host can read it after a `wait`, if anywhere.
  virtual std::byte* host_address() { return nullptr; }
};

struct Span {
  Memory* memory = nullptr;  // Null stands for an absent buffer.
  std::size_t offset = 0;
  std::size_t bytes = 0;

  Span part(std::size_t from, std::size_t length) const {
    return {.memory = memory, .offset = offset + from, .bytes = length};
  }
};

struct Resources {
  std::optional<std::int64_t> registers{};
  std::optional<std::int64_t> shared_bytes{};
};

class Function : public Pinned {
 public:
  virtual Resources resources() const { return {}; }
};

// Owns the functions and symbols that it hands out.
class Module : public Pinned {
 public:
  virtual Function& function(const std::string& name) = 0;
  virtual Span symbol(const std::string& name) {
    throw DeviceError("this backend has no symbols, so none named " + name);
  }
};

struct Geometry {
  Dim3 grid{1, 1, 1};  // In blocks.
  Dim3 block{1, 1, 1};
  Dim3 cluster{1, 1, 1};
  int dimensions = 1;
  std::int64_t shared_bytes = 0;
  std::int64_t threads = 1;  // OpenMP's.
};

struct LocalMemory {
  std::size_t bytes = 0;
};

using Argument = std::variant<Span, Scalar, LocalMemory>;

class Device : public Pinned {
 public:
  virtual const DeviceInfo& info() const = 0;
  virtual std::unique_ptr<Module> load(std::string_view binary) = 0;
  // On a device with guard pages, that flank lies exactly at one. The start is aligned if that is
  // the flank, or if the size is a multiple of the alignment.
  virtual std::unique_ptr<Memory> allocate_against(std::size_t bytes, Flank flank) = 0;
  std::unique_ptr<Memory> allocate(std::size_t bytes) {
    return allocate_against(round_up(bytes, allocation_alignment), Flank::end);
  }

  // Both have finished with the host's memory when they return.
  virtual void copy_in(Span to, const std::byte* from) = 0;
  virtual void copy_out(std::byte* to, Span from) = 0;

  virtual void copy(Span to, Span from) = 0;
  virtual void fill(Span to, const Rows& rows, Scalar value) = 0;
  virtual void launch(Function& function, const Geometry& geometry,
                      std::span<const Argument> arguments) = 0;

  // The device's own time for what `enqueue` submits, which must have run once before and may
  // only copy on the device, fill and launch.
  virtual Seconds time(const std::function<void()>& enqueue) = 0;
  virtual void wait() = 0;

  // Undoes the settings that kernels have changed, which would otherwise reach the next one.
  virtual void forget_kernels() {}
};

inline void fill_all(Device& device, Span to, Scalar value) {
  device.fill(to, {.length = to.bytes / size_of(value.type)}, value);
}

}  // namespace burnish
