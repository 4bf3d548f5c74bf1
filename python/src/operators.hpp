// What the bindings of the built-in operators share. They use libburnish_ops as any program would.
#pragma once

#include <memory>

#include "bindings.hpp"
#include "burnish/ops.h"
#include "producers.hpp"

namespace burnish::python {

[[noreturn]] void throw_error(const burnish_error& error);

// Calls a function of the C libraries, and throws its failure.
template <class Function, class... Values>
void call_c(Function function, Values... values) {
  burnish_error error;
  error.struct_size = sizeof error;
  if (function(values..., &error) != BURNISH_OK) throw_error(error);
}

// Of the types that operators take.
burnish_type c_type_of(ElementType type);
const char* dtype_name(ElementType type);  // As frameworks spell it.

inline std::span<const std::int64_t> shape_of(const Array& array) {
  return std::span(array.shape).first(array.rank);
}

// A bundle as libburnish_rt has opened it.
struct OperatorBundle {
  std::shared_ptr<burnish_bundle> handle{};
  bool operator==(const OperatorBundle&) const = default;
};

// Where a call runs: with its first array, on its stream.
struct Placement {
  static Placement of(const Array& array, const Stream& stream);
  bool operator==(const Placement&) const = default;

  bool is_gpu() const { return device >= 0; }
  bool holds(const Array& array) const {
    return is_gpu() ? array.residence == Residence::cuda && array.device == device
                    : array.residence == Residence::host;
  }
  // The device's primary one, which frameworks use. The thread's current one may be another GPU's.
  void* context() const;

  template <class Request>
  void describe(Request& request) const {
    request.backend = is_gpu() ? BURNISH_CUDA : BURNISH_CPU;
    request.context = context();
    request.queue = stream;
  }

  // Runs work that prepares or releases. A GPU's may wait long. The CPU's keeps the GIL, so that no
  // thread forks while it holds the runtime's locks.
  template <class Work>
  void manage(const Work& work) const {
    is_gpu() ? without_gil(work) : work();
  }

  int device = -1;  // CUDA's ordinal.
  void* stream = nullptr;
  unsigned long thread = 0;  // Only if that handle means another stream in each.
};

// A function of burnish._operands, for what is rare or is each framework's own.
nb::object operand_helper(const char* name);

}  // namespace burnish::python
