#include "borrowed.hpp"

#include <bit>

#include "attribute.hpp"
#include "items.hpp"

namespace burnish::python {
namespace {

// Kinds are NumPy's letters, and this one for bfloat16.
constexpr char brain_float_kind = 'E';
constexpr char unknown_kind = '?';

char kind_of_code(std::uint8_t code) {
  switch (code) {
    case dlpack::signed_integer: return 'i';
    case dlpack::unsigned_integer: return 'u';
    case dlpack::real: return 'f';
    case dlpack::brain_float: return brain_float_kind;
    case dlpack::boolean: return 'b';
    default: return unknown_kind;
  }
}

// Of a format of the struct module, with no byte order.
char kind_of_format(std::string_view format) {
  if (format.size() != 1) return unknown_kind;
  const auto is_among = [&](std::string_view letters) {
    return letters.find(format[0]) != std::string_view::npos;
  };
  if (is_among("fde")) return 'f';
  if (is_among("ilqhbn")) return 'i';
  if (is_among("BILQHN")) return 'u';
  return format == "?" ? 'b' : unknown_kind;
}

std::optional<ElementType> element_type(char kind, std::int64_t bytes) {
  using enum ElementType;
  if (bytes > 8 || !std::has_single_bit(static_cast<std::uint64_t>(bytes))) return std::nullopt;
  const int width = std::countr_zero(static_cast<std::uint64_t>(bytes));
  if (kind == 'f' && bytes > 1) return std::array{f16, f32, f64}[width - 1];
  if (kind == 'i') return std::array{i8, i16, i32, i64}[width];
  if (kind == 'u' || (kind == 'b' && bytes == 1)) return std::array{u8, u16, u32, u64}[width];
  if (kind == brain_float_kind && bytes == 2) return bf16;
  return std::nullopt;
}

std::string dtype_text(nb::handle object) {
  return nb::str(nb::getattr(object, "dtype", nb::str(""))).c_str();
}

struct Dtype {
  nb::handle object;
  char kind;
  std::int64_t bytes;
  bool is_native;
};

// Describing one takes microseconds, so the latest are remembered. One type may have any number of
// objects: each unpickled array brings its own.
Dtype describe_dtype(nb::handle dtype) {
  constexpr std::size_t most_known = 16;
  static std::vector<Dtype> known;  // The GIL guards it.
  for (const Dtype& entry : known) {
    if (entry.object.is(dtype)) return entry;
  }
  Dtype entry{.object = dtype,
              .kind = view_of(nb::getattr(dtype, "kind"))[0],
              .bytes = nb::cast<std::int64_t>(dtype.attr("itemsize")),
              .is_native = nb::cast<bool>(dtype.attr("isnative"))};
  // Types that are not NumPy's own may claim any kind.
  if (nb::cast<int>(dtype.attr("isbuiltin")) == 2) entry.kind = unknown_kind;
  if (std::string_view(nb::str(dtype).c_str()) == "bfloat16") entry.kind = brain_float_kind;
  if (!entry.is_native) entry.kind = unknown_kind;
  if (entry.kind == unknown_kind) return entry;
  dtype.inc_ref();
  known.push_back(entry);
  if (known.size() > most_known) {
    const nb::object oldest = nb::steal(known.front().object);
    known.erase(known.begin());
  }
  return entry;
}

std::int64_t integer_at(const nb::tuple& tuple, std::size_t index) {
  return nb::cast<std::int64_t>(tuple[index]);
}

nb::object export_capsule(nb::handle object, nb::handle stream) {
  const nb::object method = object.attr("__dlpack__");
  const nb::dict keywords;
  if (!stream.is_none()) keywords["stream"] = stream;
  try {
    return method(**keywords, "max_version"_a = nb::make_tuple(dlpack::major_version, 0));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return method(**keywords);  // It predates versions.
}

// What __dlpack__ takes, so that the producer orders `stream` after its own work.
nb::object stream_argument(nb::handle object, void* stream) {
  if (nb::hasattr(object, "__dlpack_device__")) {
    const int type = nb::cast<int>(nb::int_(object.attr("__dlpack_device__")()[0]));
    if (type == dlpack::cuda || type == dlpack::cuda_managed) {
      return nb::int_(stream == nullptr ? 1 : reinterpret_cast<std::uintptr_t>(stream));
    }
  }
  return nb::none();
}

// How an ndarray starts, in the ABI of NumPy 1 and 2.
struct NumpyFields {
  static constexpr unsigned writeable = 0x400;
  static constexpr unsigned warns_on_write = 1U << 31U;  // A view from broadcast_arrays.

  PyObject head;
  void* data;
  int rank;
  const Py_ssize_t* shape;
  const Py_ssize_t* strides;
  PyObject* base;
  PyObject* dtype;
  unsigned flags;
};

constexpr const char* big_endian_reason = "is big-endian: convert it to this machine's byte order";

// Thrown where the type's name is not at hand.
struct UnknownType : std::exception {};

}  // namespace

void Borrowed::read(Array& array, std::string_view name, nb::handle object,
                    const Producer& producer, void* stream) {
  name_ = name;
  try {
    if (producer.route == Producer::Route::numpy) {
      read_numpy(array, object);
    } else if (producer.is_torch) {
      read_torch(array, object, producer);
    } else if (producer.route == Producer::Route::exchange) {
      read_exchange(array, object, *producer.exchange);
    } else if (producer.route == Producer::Route::cupy) {
      read_cupy(array, object);
    } else if (producer.route == Producer::Route::masked) {
      refuse("is masked, and a kernel cannot see the mask: pass array.filled(...) or array.data");
    } else if (producer.route != Producer::Route::buffer || !read_buffer(array, object)) {
      read_other(array, object, stream);
    }
  } catch (const UnknownType&) {
    const std::string type = dtype_text(object);
    refuse("holds " + (type.empty() ? "elements of a type" : type + ",") +
           " which no buffer can: convert it, or view it as real numbers or as bytes");
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;
    const std::string text = nb::str(error.value()).c_str();
    refuse("does not share its memory: " + text.substr(0, text.find('\n')));
  }
}

void Borrowed::refuse(const std::string& reason) const {
  throw InputError("the array for '" + std::string(name_) + "' " + reason);
}

void Borrowed::forbid_writes(Array& array, const char* reason) {
  array.is_read_only = true;
  read_only_reason_ = reason;
}

void Borrowed::set_type(Array& array, char kind, std::int64_t bytes) {
  const std::optional<ElementType> type = element_type(kind, bytes);
  if (!type) throw UnknownType();
  array.type = *type;
  if (kind == 'b') forbid_writes(array, "holds booleans: to write to it, view it as uint8");
  if (array.data != nullptr && (reinterpret_cast<std::uintptr_t>(array.data) & (bytes - 1)) != 0) {
    refuse("is not aligned to its elements: pass a copy");
  }
}

void Borrowed::set_rank(Array& array, std::int64_t rank) const {
  if (rank < 0 || std::cmp_greater(rank, Array::max_rank)) {
    refuse("has " + std::to_string(rank) + " axes, and a buffer may have 8");
  }
  array.rank = rank;
}

void Borrowed::set_axis(Array& array, std::size_t axis, std::int64_t size,
                        std::int64_t stride_bytes, std::int64_t element_bytes) const {
  if (size > 1 && (stride_bytes & (element_bytes - 1)) != 0) {
    refuse("has strides that are not whole elements: pass a copy");
  }
  array.shape[axis] = size;
  array.strides[axis] = stride_bytes >> std::countr_zero(static_cast<std::uint64_t>(element_bytes));
}

void Borrowed::read_tensor(Array& array, const dlpack::Tensor& tensor) {
  if (tensor.device_type == dlpack::cuda || tensor.device_type == dlpack::cuda_managed) {
    array.residence = Residence::cuda;
    array.device = tensor.device_id;
  } else if (tensor.device_type != dlpack::cpu && tensor.device_type != dlpack::cuda_host) {
    refuse("is neither on the host nor on a CUDA device, but on DLPack's device type " +
           std::to_string(tensor.device_type));
  }
  if (tensor.data != nullptr) array.data = static_cast<char*>(tensor.data) + tensor.byte_offset;
  if (tensor.lanes != 1 || tensor.bits % 8 != 0) throw UnknownType();
  set_type(array, kind_of_code(tensor.type_code), tensor.bits / 8);
  set_rank(array, tensor.rank);
  std::int64_t dense_stride = 1;
  for (std::size_t axis = array.rank; axis-- > 0;) {
    array.shape[axis] = tensor.shape[axis];
    array.strides[axis] = tensor.strides != nullptr ? tensor.strides[axis] : dense_stride;
    dense_stride *= tensor.shape[axis];
  }
  if (array.data == nullptr && dense_stride != 0) refuse("has no memory");
}

void Borrowed::read_exchange(Array& array, nb::handle object, const dlpack::Exchange& exchange) {
  dlpack::Tensor tensor{};
  if (exchange.describe(object.ptr(), &tensor) != 0) throw nb::python_error();
  read_tensor(array, tensor);
}

// The capsule is not marked as used, so it frees the tensor when it goes.
void Borrowed::read_capsule(Array& array, nb::handle object, nb::handle stream) {
  capsule_ = export_capsule(object, stream);
  const auto contents = [&](const char* name) {
    const bool is_named = PyCapsule_IsValid(capsule_.ptr(), name) != 0;
    return is_named ? PyCapsule_GetPointer(capsule_.ptr(), name) : nullptr;
  };
  if (const auto* tensor = static_cast<dlpack::Tensor*>(contents("dltensor"))) {
    read_tensor(array, *tensor);
    return;
  }
  const auto* versioned = static_cast<dlpack::Versioned*>(contents("dltensor_versioned"));
  if (versioned == nullptr || versioned->major != dlpack::major_version) {
    refuse("gave no tensor of DLPack 0 or 1");
  }
  read_tensor(array, versioned->tensor);
  if ((versioned->flags & dlpack::read_only) != 0) array.is_read_only = true;
  if ((versioned->flags & dlpack::is_copied) != 0) {
    forbid_writes(array, "gave a copy of itself, so what is written would be lost");
  }
}

// The buffer protocol would take longer than a small launch.
void Borrowed::read_numpy(Array& array, nb::handle object) {
  const auto& fields = *reinterpret_cast<const NumpyFields*>(object.ptr());
  const Dtype type = describe_dtype(fields.dtype);
  if (!type.is_native) refuse(big_endian_reason);
  array.data = fields.data;
  array.is_read_only = (fields.flags & (NumpyFields::writeable | NumpyFields::warns_on_write)) !=
                       NumpyFields::writeable;
  set_type(array, type.kind, type.bytes);
  set_rank(array, fields.rank);
  for (std::size_t axis = 0; axis < array.rank; ++axis) {
    set_axis(array, axis, fields.shape[axis], fields.strides[axis], type.bytes);
  }
}

// Its attributes are quicker than its __dlpack__.
void Borrowed::read_cupy(Array& array, nb::handle object) {
  static Attribute data("data");
  static Attribute address("ptr");
  static Attribute device("device_id");
  static Attribute dtype("dtype");
  static Attribute shape("shape");
  static Attribute strides("strides");
  static Attribute is_row_major("_c_contiguous");
  const nb::object memory = data.get(object);
  array.data = to_handle(address.get(memory));
  array.residence = Residence::cuda;
  array.device = nb::cast<int>(device.get(memory));
  const Dtype type = describe_dtype(dtype.get(object));
  set_type(array, type.kind, type.bytes);
  const auto sizes = nb::cast<nb::tuple>(shape.get(object));
  set_rank(array, static_cast<std::int64_t>(sizes.size()));
  // The strides cost far more to get than this flag, which is not a documented one.
  static const bool has_flag = nb::hasattr(object, "_c_contiguous");
  const bool is_dense = has_flag && is_row_major.get(object).ptr() == Py_True;
  const nb::object steps = is_dense ? nb::object() : strides.get(object);
  std::int64_t dense_stride = type.bytes;
  for (std::size_t axis = array.rank; axis-- > 0;) {
    const std::int64_t stride =
        is_dense ? dense_stride : integer_at(nb::cast<nb::tuple>(steps), axis);
    set_axis(array, axis, integer_at(sizes, axis), stride, type.bytes);
    dense_stride *= array.shape[axis];
  }
}

bool Borrowed::read_buffer(Array& array, nb::handle object) {
  if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return false;
  }
  static_assert(std::endian::native == std::endian::little);
  std::string_view format = view_.format != nullptr ? view_.format : "B";
  if (format.starts_with('>') || format.starts_with('!')) {
    refuse(big_endian_reason);
  }
  if (format.find_first_of("<=@^") == 0) format.remove_prefix(1);
  array.data = view_.buf;
  array.is_read_only = view_.readonly != 0;
  set_type(array, kind_of_format(format), view_.itemsize);
  set_rank(array, view_.ndim);
  std::int64_t dense_stride = view_.itemsize;  // ctypes gives no strides.
  for (std::size_t axis = array.rank; axis-- > 0;) {
    const std::int64_t stride = view_.strides != nullptr ? view_.strides[axis] : dense_stride;
    set_axis(array, axis, view_.shape[axis], stride, view_.itemsize);
    dense_stride *= view_.shape[axis];
  }
  return true;
}

void Borrowed::read_other(Array& array, nb::handle object, void* stream) {
  // NumPy exports the bfloat16 of ml_dtypes by neither protocol.
  if (nb::hasattr(object, "__array_interface__") && dtype_text(object) == "bfloat16" &&
      read_buffer(array, object.attr("view")("uint16"))) {
    array.type = ElementType::bf16;
  } else if (nb::hasattr(object, "__dlpack__")) {
    read_capsule(array, object, stream_argument(object, stream));
  } else {
    refuse("is a " + type_name_of(object) + ", which has neither __dlpack__ nor a buffer");
  }
}

// DLPack has no place for these flags. The conjugate bit is only on complex tensors.
void Borrowed::read_torch(Array& array, nb::handle object, const Producer& producer) {
  static const Attribute is_negated("is_neg");
  static Attribute requires_grad("requires_grad");
  if (is_negated.call(object).ptr() == Py_True) {
    refuse("has its negative bit set: pass tensor.resolve_neg()");
  }
  if (producer.exchange != nullptr) {
    read_exchange(array, object, *producer.exchange);
  } else {
    const bool is_on_gpu = nb::cast<bool>(object.attr("is_cuda"));
    const nb::object unordered = nb::int_(-1);
    read_capsule(array, object.attr("detach")(), is_on_gpu ? unordered : nb::none());
  }
  if (requires_grad.get(object).ptr() == Py_True) {
    forbid_writes(array, "requires grad: to write to it unseen by autograd, pass tensor.detach()");
  }
}

}  // namespace burnish::python
