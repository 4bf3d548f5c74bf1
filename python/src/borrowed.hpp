// A Python object's memory as an Array, with no copy. Whether it suits a buffer is the library's
// to say; what no Array can describe is refused here.
#pragma once

#include <string_view>

#include "bindings.hpp"
#include "dlpack.hpp"
#include "producers.hpp"

namespace burnish::python {

// Keeps the memory valid for as long as it and the object last. It needs the GIL.
class Borrowed {
 public:
  Borrowed() { view_.obj = nullptr; }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { PyBuffer_Release(&view_); }

  // Once. `stream` is that of the coming work, for a producer that has no current one.
  void read(Array& array, std::string_view name, nb::handle object, const Producer& producer,
            void* stream);

  // If it was made read-only here: why, and the fix.
  const char* read_only_reason() const { return read_only_reason_; }

 private:
  [[noreturn]] void refuse(const std::string& reason) const;
  void forbid_writes(Array& array, const char* reason);
  void set_type(Array& array, char kind, std::int64_t bytes);
  void set_rank(Array& array, std::int64_t rank) const;
  void set_axis(Array& array, std::size_t axis, std::int64_t size, std::int64_t stride_bytes,
                std::int64_t element_bytes) const;

  void read_tensor(Array& array, const dlpack::Tensor& tensor);
  void read_exchange(Array& array, nb::handle object, const dlpack::Exchange& exchange);
  void read_capsule(Array& array, nb::handle object, nb::handle stream);
  void read_numpy(Array& array, nb::handle object);
  void read_cupy(Array& array, nb::handle object);
  bool read_buffer(Array& array, nb::handle object);
  void read_other(Array& array, nb::handle object, void* stream);
  void read_torch(Array& array, nb::handle object, const Producer& producer);

  std::string_view name_;
  Py_buffer view_;
  nb::object capsule_;
  const char* read_only_reason_ = nullptr;
};

}  // namespace burnish::python
