// The output that an operator gives: to check the caller's against, or to make.
#pragma once

#include "operators.hpp"

namespace burnish::python {

class Output {
 public:
  Output() = default;
  Output(std::span<const std::int64_t> shape, ElementType type);

  void require_shape(std::span<const std::int64_t> given) const;
  void require_type(ElementType given) const;

  struct Made {
    nb::object array;
    void* data;
  };
  // In the framework of `model`.
  Made make(nb::handle model, const Placement& placement);

 private:
  nb::object make_empty(nb::handle model, const Placement& placement);

  nb::tuple shape_;
  ElementType type_ = ElementType::f32;
  nb::object dtype_;
  nb::object numpy_empty_;  // These are found when they are first needed.
  nb::object numpy_dtype_;
};

}  // namespace burnish::python
