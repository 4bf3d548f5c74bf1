#include "producers.hpp"

#include <deque>

#include "attribute.hpp"

namespace burnish::python {
namespace {

// It imports nothing: a library that has made an array is loaded already.
nb::object loaded_module(const char* name) {
  return nb::module_::import_("sys").attr("modules").attr("get")(name);
}

bool is_instance_of(nb::handle array, nb::handle library, const char* type_name) {
  const nb::object type = nb::getattr(library, type_name, nb::none());
  return type.is_type() && nb::isinstance(array, type);
}

// Not a subclass, and of a version whose struct Borrowed can read.
bool is_known_numpy(nb::handle array) {
  const nb::object numpy = loaded_module("numpy");
  if (!array.type().is(nb::getattr(numpy, "ndarray", nb::none()))) return false;
  const nb::str version(nb::getattr(numpy, "__version__", nb::none()));
  const std::string_view text = version.c_str();
  return text.starts_with("1.") || text.starts_with("2.");
}

const dlpack::Exchange* exchange_of(nb::handle type) {
  constexpr const char* name = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  const auto* table = static_cast<dlpack::Exchange*>(PyCapsule_GetPointer(capsule.ptr(), name));
  while (table != nullptr && table->major != dlpack::major_version) table = table->older;
  return table != nullptr && table->describe != nullptr ? table : nullptr;
}

Producer identify(nb::handle array) {
  const nb::object torch = loaded_module("torch");
  const nb::object cupy = loaded_module("cupy");
  Producer producer{.type = array.type().inc_ref(),
                    .is_torch = is_instance_of(array, torch, "Tensor"),
                    .exchange = exchange_of(array.type())};
  if (is_known_numpy(array)) {
    producer.route = Producer::Route::numpy;
  } else if (producer.exchange != nullptr) {
    producer.route = Producer::Route::exchange;
  } else if (producer.is_torch) {
    producer.stream_getter = nb::getattr(torch.attr("cuda"), "current_stream").release();
  } else if (is_instance_of(array, cupy, "ndarray")) {
    producer.route = Producer::Route::cupy;
    producer.stream_getter = nb::getattr(cupy.attr("cuda"), "get_current_stream").release();
  } else if (is_instance_of(array, loaded_module("numpy.ma"), "MaskedArray")) {
    producer.route = Producer::Route::masked;
  } else if (PyObject_CheckBuffer(array.ptr()) != 0) {
    producer.route = Producer::Route::buffer;
  }
  return producer;
}

}  // namespace

void* to_handle(nb::handle number) {
  void* handle = PyLong_AsVoidPtr(number.ptr());
  if (handle == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error();
  return handle;
}

std::optional<Stream> to_stream(nb::handle object) {
  if (object.is_none()) return std::nullopt;
  if (PyLong_CheckExact(object.ptr())) return Stream{.handle = to_handle(object)};
  // Known attributes come first, as they cost a fraction of the protocol.
  for (const char* name : {"cuda_stream", "ptr", "int_ptr"}) {
    const nb::object number = nb::getattr(object, name, nb::none());
    if (!number.is_none()) return Stream{.handle = to_handle(number), .owner = nb::borrow(object)};
  }
  if (nb::hasattr(object, "__cuda_stream__")) {
    const nb::object number = object.attr("__cuda_stream__")()[1];
    return Stream{.handle = to_handle(number), .owner = nb::borrow(object)};
  }
  throw InputError("stream must be a stream or its handle, not " + type_name_of(object));
}

const Producer& Producer::of(nb::handle array) {
  static std::deque<Producer> known;  // The GIL guards it.
  for (const Producer& producer : known) {
    if (producer.type.is(array.type())) return producer;
  }
  return known.emplace_back(identify(array));
}

Stream Producer::current_stream(int device) const {
  if (exchange != nullptr) {
    Stream stream;
    if (exchange->current_stream(dlpack::cuda, device, &stream.handle) != 0) {
      throw nb::python_error();
    }
    return stream;
  }
  static Attribute cupy_handle("ptr");
  static Attribute torch_handle("cuda_stream");
  nb::object stream = stream_getter(device);
  void* handle = to_handle((is_torch ? torch_handle : cupy_handle).get(stream));
  return {.handle = handle, .owner = std::move(stream)};
}

}  // namespace burnish::python
