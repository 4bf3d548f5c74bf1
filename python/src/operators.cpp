#include "operators.hpp"

#include <dlfcn.h>

namespace burnish::python {
namespace {

// Null unless the process has loaded that library.
template <class Signature>
Signature* loaded_function(const char* library, const char* name) {
  void* handle = ::dlopen(library, RTLD_NOW | RTLD_NOLOAD);
  return handle == nullptr ? nullptr : reinterpret_cast<Signature*>(::dlsym(handle, name));
}

// In a forked child, GCC's OpenMP would wait for ever for threads that only the parent has. It
// starts new ones when they are next needed.
void end_openmp_threads() {
  constexpr int pause_soft = 1;
  if (auto* pause = loaded_function<int(int)>("libgomp.so.1", "omp_pause_resource_all")) {
    pause(pause_soft);
  }
}

void open_operator_bundle(OperatorBundle* self, const std::filesystem::path& file) {
  burnish_bundle* bundle = nullptr;
  call_c(burnish_open_file, file.c_str(), &bundle);
  new (self) OperatorBundle{.handle = {bundle, burnish_close}};
}

}  // namespace

void throw_error(const burnish_error& error) {
  switch (error.status) {
    case BURNISH_INVALID_ARGUMENT:
    case BURNISH_BAD_BUNDLE: throw InputError(error.message);
    case BURNISH_NO_ENTRY: throw NoEntry(error.message);
    case BURNISH_DEVICE_ERROR: throw DeviceError(error.message);
    case BURNISH_SYSTEM_ERROR: throw SystemError(error.message);
    default: throw std::runtime_error(error.message);
  }
}

burnish_type c_type_of(ElementType type) {
  switch (type) {
    case ElementType::u8: return BURNISH_U8;
    case ElementType::i8: return BURNISH_I8;
    case ElementType::i32: return BURNISH_I32;
    case ElementType::bf16: return BURNISH_BF16;
    default: return BURNISH_F32;
  }
}

const char* dtype_name(ElementType type) {
  return std::array{"float32", "uint8", "int8", "int32", "bfloat16"}[c_type_of(type)];
}

Placement Placement::of(const Array& array, const Stream& stream) {
  constexpr std::uintptr_t per_thread_stream = 2;
  if (array.residence == Residence::host) return {};
  const bool is_per_thread = reinterpret_cast<std::uintptr_t>(stream.handle) == per_thread_stream;
  return {.device = array.device,
          .stream = stream.handle,
          .thread = is_per_thread ? PyThread_get_thread_ident() : 0};
}

// It is never released: the framework keeps it for as long.
void* Placement::context() const {
  if (!is_gpu()) return nullptr;
  auto* device_at = loaded_function<int(int*, int)>("libcuda.so.1", "cuDeviceGet");
  auto* retain = loaded_function<int(void**, int)>("libcuda.so.1", "cuDevicePrimaryCtxRetain");
  int handle = 0;
  void* primary = nullptr;
  if (device_at == nullptr || retain == nullptr || device_at(&handle, device) != 0 ||
      retain(&primary, handle) != 0) {
    throw DeviceError("the CUDA driver gives no context for cuda:" + std::to_string(device));
  }
  return primary;
}

nb::object operand_helper(const char* name) {
  return nb::getattr(nb::module_::import_("burnish._operands"), name);
}

void bind_operators(nb::module_& module) {
  module.def("end_openmp_threads", end_openmp_threads);
  nb::class_<OperatorBundle>(module, "OperatorBundle")
      .def("__init__", open_operator_bundle, nb::call_guard<GilReleased>());
}

}  // namespace burnish::python
