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

// The statics have no guard, at which a thread could wait while it has the GIL.
nb::object Output::make_empty(nb::handle model, const Placement& placement) const {
  if (Producer::of(model).route == Producer::Route::numpy) {
    static nb::handle empty;
    if (!empty.is_valid()) empty = nb::getattr(nb::module_::import_("numpy"), "empty").release();
    return empty(shape_, dtype_);
  }
  static nb::handle empty_beside;
  if (!empty_beside.is_valid()) empty_beside = operand_helper("empty_beside").release();
  return empty_beside(model, shape_, dtype_, placement.is_gpu());
}

Output::Made Output::make(nb::handle model, const Placement& placement) const {
  nb::object made = make_empty(model, placement);
  Array array;
  Borrowed().read(array, "out", made, Producer::of(made), placement.stream);
  if (!placement.holds(array)) throw InputError("no output can be made: pass out=");
  return {.array = std::move(made), .data = array.data};
}

}  // namespace burnish::python
