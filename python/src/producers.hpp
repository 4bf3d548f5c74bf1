// The libraries that arrays come from: the quickest way to read each one's, and its streams.
#pragma once

#include <cstdint>

#include "bindings.hpp"
#include "dlpack.hpp"

namespace burnish::python {

void* to_handle(nb::handle number);

// A CUDA stream or an OpenCL queue.
struct Stream {
  void* handle = nullptr;
  nb::object owner{};  // CuPy destroys a stream with its last reference.
};

// Of an integer, or of a stream of PyTorch, CuPy, cuda.core or PyOpenCL. Nothing, for None.
std::optional<Stream> to_stream(nb::handle object);

// Found once for each type of array, and never freed.
struct Producer {
  enum class Route : std::uint8_t { numpy, exchange, cupy, buffer, capsule, masked };

  static const Producer& of(nb::handle array);

  bool has_streams() const { return exchange != nullptr || stream_getter.is_valid(); }
  Stream current_stream(int device) const;

  nb::handle type{};
  Route route = Route::capsule;
  bool is_torch = false;
  const dlpack::Exchange* exchange = nullptr;
  nb::handle stream_getter{};  // Takes a device's ordinal.
};

}  // namespace burnish::python
