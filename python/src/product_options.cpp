#include "product_options.hpp"

#include <cmath>

#include "arguments.hpp"
#include "borrowed.hpp"
#include "items.hpp"

namespace burnish::python {
namespace {

[[noreturn]] void refuse_option(std::string_view name, const std::string& wanted,
                                nb::handle value) {
  PyErr_Clear();
  throw InputError(std::string(name) + " must be " + wanted + ", not " + nb::repr(value).c_str());
}

std::int32_t to_whole(std::string_view name, nb::handle value, std::int32_t least,
                      std::int32_t most) {
  const long number = PyLong_AsLong(value.ptr());
  if (PyErr_Occurred() != nullptr || number < least || number > most) {
    refuse_option(name,
                  "a whole number from " + std::to_string(least) + " to " + std::to_string(most),
                  value);
  }
  return static_cast<std::int32_t>(number);
}

std::int32_t to_zero_point(std::string_view name, nb::handle value) {
  return to_whole(name, value, INT8_MIN, UINT8_MAX);
}

float to_f32(std::string_view name, nb::handle value) {
  return static_cast<float>(to_scalar(name, value));
}

void set_activation(EpilogueOptions& epilogue, burnish_activation activation) {
  if (epilogue.activation != BURNISH_ACTIVATION_NONE) {
    throw InputError("pass activation or clamp, and not both");
  }
  epilogue.activation = activation;
}

void set_relu(EpilogueOptions& epilogue, nb::handle name) {
  if (!PyUnicode_Check(name.ptr()) || view_of(name) != "relu") {
    refuse_option("activation", "'relu' or None", name);
  }
  set_activation(epilogue, BURNISH_ACTIVATION_RELU);
}

void set_clamp(EpilogueOptions& epilogue, nb::handle bounds) {
  const bool is_sequence = PyTuple_Check(bounds.ptr()) || PyList_Check(bounds.ptr());
  if (!is_sequence || nb::len(bounds) != 2) refuse_option("clamp", "(low, high)", bounds);
  const auto bound = [&](int index, double usual) {
    const nb::object value = bounds[index];
    return value.is_none() ? usual : to_scalar("clamp", value);
  };
  set_activation(epilogue, BURNISH_ACTIVATION_CLAMP);
  epilogue.low = bound(0, -HUGE_VAL);
  epilogue.high = bound(1, HUGE_VAL);
}

// Nothing, if NumPy must convert the array first.
std::optional<std::vector<float>> read_dense_scales(nb::handle value) {
  Array array;
  try {
    Borrowed().read(array, "scale", value, Producer::of(value), nullptr);
  } catch (const InputError&) {
    return std::nullopt;
  }
  if (array.type != ElementType::f32 || array.rank != 1 || array.strides[0] != 1) {
    return std::nullopt;
  }
  const auto* first = static_cast<const float*>(array.data);
  return std::vector<float>(first, first + array.shape[0]);
}

std::vector<float> to_scales(nb::handle value) {
  if (PySequence_Check(value.ptr()) == 0) return {to_f32("scale", value)};
  if (Producer::of(value).route == Producer::Route::numpy) {
    if (auto scales = read_dense_scales(value)) return std::move(*scales);
  }
  const auto values = nb::cast<nb::bytes>(operand_helper("scale_bytes")(value));
  const std::span scales(static_cast<const float*>(values.data()), values.size() / sizeof(float));
  return {scales.begin(), scales.end()};
}

ElementType look_up_out_type(nb::handle dtype) {
  const nb::object name = operand_helper("name_of_dtype")(dtype);
  using enum ElementType;
  for (const ElementType type : {f32, i32, i8, u8}) {
    if (view_of(name) == dtype_name(type) || view_of(name) == type_name(type)) return type;
  }
  refuse_option("dtype", "float32, int32, int8 or uint8", name);
}

ElementType to_out_type(nb::handle dtype) {
  constexpr std::size_t most_remembered = 32;
  static std::vector<std::pair<nb::handle, ElementType>> known;  // The GIL guards it.
  for (const auto& [object, type] : known) {
    if (object.is(dtype)) return type;
  }
  const ElementType type = look_up_out_type(dtype);
  if (known.size() < most_remembered) known.emplace_back(dtype.inc_ref(), type);
  return type;
}

std::string_view to_pin(nb::handle value) {
  if (!PyUnicode_Check(value.ptr())) refuse_option("pin", "a kernel's name", value);
  return view_of(value);
}

OperatorBundle to_bundle(nb::handle value) {
  const nb::object bundle = nb::module_::import_("burnish._bundles").attr("operator_bundle")(value);
  return bundle.is_none() ? OperatorBundle() : nb::cast<OperatorBundle>(bundle);
}

}  // namespace

burnish_epilogue EpilogueOptions::for_c(bool has_bias) const {
  auto epilogue = BURNISH_INIT(burnish_epilogue);
  epilogue.alpha = &alpha;
  epilogue.beta = beta;
  epilogue.has_bias = has_bias ? 1 : 0;
  epilogue.activation = activation;
  epilogue.low = low;
  epilogue.high = high;
  epilogue.a_zero = a_zero;
  epilogue.b_zero = b_zero;
  epilogue.c_zero = out_zero;
  if (scales) {
    epilogue.scales = scales->data();
    epilogue.scale_count = std::ssize(*scales);
  }
  return epilogue;
}

bool ProductOptions::set(std::string_view name, nb::handle value) {
  constexpr std::int32_t most_threads = 4096;
  bool is_known = false;
  const auto is_given = [&](std::string_view keyword) {
    if (name != keyword) return false;
    is_known = true;
    return !value.is_none();
  };
  if (is_given("alpha")) epilogue.alpha = to_f32("alpha", value);
  if (is_given("beta")) epilogue.beta = to_f32("beta", value);
  if (is_given("activation")) set_relu(epilogue, value);
  if (is_given("clamp")) set_clamp(epilogue, value);
  if (is_given("a_zero")) epilogue.a_zero = to_zero_point("a_zero", value);
  if (is_given("b_zero")) epilogue.b_zero = to_zero_point("b_zero", value);
  if (is_given("out_zero")) epilogue.out_zero = to_zero_point("out_zero", value);
  if (is_given("scale")) epilogue.scales = to_scales(value);
  if (is_given("dtype")) settings.out_type = to_out_type(value);
  if (is_given("threads")) settings.threads = to_whole("threads", value, 0, most_threads);
  if (is_given("pin")) settings.pin = to_pin(value);
  if (is_given("bundle")) settings.bundle = to_bundle(value);
  return is_known;
}

}  // namespace burnish::python
