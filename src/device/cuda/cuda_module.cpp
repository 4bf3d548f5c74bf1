#include "device/cuda/cuda_module.hpp"

#include <map>

#include "core/format.hpp"

namespace burnish::cuda {
namespace {

class CudaFunction final : public Function {
 public:
  CudaFunction(Handle module, const std::string& name) {
    check(driver().find_function(&handle_, module, name.c_str()));
    max_threads_ = attribute(FunctionAttribute::max_threads);
    dynamic_shared_bytes_ = attribute(FunctionAttribute::max_dynamic_shared_bytes);
  }

  Resources resources() const override {
    return {.registers = attribute(FunctionAttribute::registers),
            .shared_bytes = attribute(FunctionAttribute::static_shared_bytes)};
  }

  // The driver would refuse these too, but without saying which limit was passed.
  Handle ready_for(const Geometry& geometry, const DeviceInfo& device) {
    const std::int64_t threads = geometry.block[0] * geometry.block[1] * geometry.block[2];
    if (threads > max_threads_) {
      throw DeviceError(formatted(
          "too many threads for the kernel's registers or launch bounds: {} threads of {} "
          "registers, where {} fit",
          threads, attribute(FunctionAttribute::registers), max_threads_));
    }
    if (geometry.shared_bytes > dynamic_shared_bytes_) {
      const std::int64_t total =
          geometry.shared_bytes + attribute(FunctionAttribute::static_shared_bytes);
      if (total > device.shared_bytes) {
        throw DeviceError(formatted("too much shared memory: {} bytes, where the device has {}",
                                    total, device.shared_bytes));
      }
      dynamic_shared_bytes_ = static_cast<int>(geometry.shared_bytes);
      check(driver().set_function_attribute(handle_, FunctionAttribute::max_dynamic_shared_bytes,
                                            dynamic_shared_bytes_));
    }
    return handle_;
  }

 private:
  int attribute(FunctionAttribute which) const {
    int value = 0;
    check(driver().function_attribute(&value, which, handle_));
    return value;
  }

  Handle handle_ = nullptr;
  int max_threads_ = 0;
  int dynamic_shared_bytes_ = 0;
};

class CudaModule final : public Module {
 public:
  explicit CudaModule(std::string_view binary) : image_(binary) {
    check(driver().load_module(&handle_, image_.c_str()));
  }
  ~CudaModule() override { driver().unload_module(handle_); }

  Function& function(const std::string& name) override {
    return functions_.try_emplace(name, handle_, name).first->second;
  }

  Span symbol(const std::string& name) override {
    Memory& memory = symbols_[name];
    Span span{.memory = &memory};
    check(driver().find_symbol(&memory.handle, &span.bytes, handle_, name.c_str()));
    return span;
  }

 private:
  std::string image_;
  Handle handle_ = nullptr;
  std::map<std::string, CudaFunction> functions_;
  std::map<std::string, Memory> symbols_;
};

}  // namespace

std::unique_ptr<Module> load_module(std::string_view cubin_or_ptx) {
  return std::make_unique<CudaModule>(cubin_or_ptx);
}

Handle ready_for(Function& function, const Geometry& geometry, const DeviceInfo& device) {
  return static_cast<CudaFunction&>(function).ready_for(geometry, device);
}

}  // namespace burnish::cuda
