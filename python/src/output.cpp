#include "output.hpp"

#include "borrowed.hpp"
#include "items.hpp"

namespace burnish::python {

Output::Output(std::span<const std::int64_t> shape, ElementType type)
    : shape_(to_tuple(shape)), type_(type), dtype_(nb::str(dtype_name(type))) {}

void Output::require_shape(std::span<const std::int64_t> given) const {
  const nb::tuple shape = to_tuple(given);
  if (shape.equal(shape_)) return;
  throw InputError(
      nb::str("'out' has the shape {}, and the result has {}").format(shape, shape_).c_str());
}

void Output::require_type(ElementType given) const {
  if (given == type_) return;
  throw InputError("'out' holds " + type_name(given) + ", and dtype asks for " + type_name(type_));
}

nb::object Output::make_empty(nb::handle model, const Placement& placement) {
  if (Producer::of(model).route == Producer::Route::numpy) {
    if (!numpy_empty_.is_valid()) {
      const nb::module_ numpy = nb::module_::import_("numpy");
      numpy_dtype_ = numpy.attr("dtype")(dtype_);
      numpy_empty_ = numpy.attr("empty");
    }
    return numpy_empty_(shape_, numpy_dtype_);
  }
  static nb::handle empty_beside;  // With no guard, at which a thread could wait with the GIL.
  if (!empty_beside.is_valid()) empty_beside = operand_helper("empty_beside").release();
  return empty_beside(model, shape_, dtype_, placement.is_gpu());
}

Output::Made Output::make(nb::handle model, const Placement& placement) {
  nb::object made = make_empty(model, placement);
  Array array;
  Borrowed().read(array, "out", made, Producer::of(made), placement.stream);
  if (!placement.holds(array)) throw InputError("no output can be made: pass out=");
  return {.array = std::move(made), .data = array.data};
}

}  // namespace burnish::python
