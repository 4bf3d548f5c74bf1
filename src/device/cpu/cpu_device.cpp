#include "device/cpu/cpu_device.hpp"

#include <dlfcn.h>
#include <sys/stat.h>

#include <cfenv>
#include <cstring>
#include <map>

#include "core/format.hpp"
#include "device/cpu/openmp.hpp"
#include "device/host.hpp"

namespace burnish {
namespace {

using Entry = void (*)(void* const*);

class CpuMemory final : public Memory {
 public:
  CpuMemory(std::size_t bytes, Flank flank) : pages_(bytes, flank) {
    handle = reinterpret_cast<std::uintptr_t>(pages_.address());
  }
  std::byte* host_address() override { return pages_.address(); }

 private:
  GuardedPages pages_;
};

std::byte* address_of(Span span) {
  return reinterpret_cast<std::byte*>(handle_of(span));  // NOLINT(performance-no-int-to-ptr)
}

struct CpuFunction final : Function {
  Entry entry = nullptr;
  const OpenMpRuntime* openmp = nullptr;  // Null if the code does not use it.
};

// The loader hands out an object that it knows by name, and descriptors' numbers are reused. So the
// name spells out the file's inode too, in steps that lead nowhere.
std::string unique_name_of(const Descriptor& file) {
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) throw_errno("load a kernel");
  std::string name = "/proc/self/fd/";
  for (auto bits = status.st_ino; bits != 0; bits /= 2) name += bits % 2 == 0 ? "/" : "./";
  return name + std::to_string(file.get());
}

class CpuModule final : public Module {
 public:
  explicit CpuModule(std::string_view binary) {
    const Descriptor file = create_memory_file("kernel");
    if (!write_all(file.get(), binary)) throw_errno("load a kernel");
    // Code built with -ffast-math may turn on flush-to-zero as it loads.
    std::fenv_t modes;
    std::fegetenv(&modes);
    handle_ = ::dlopen(unique_name_of(file).c_str(), RTLD_NOW | RTLD_LOCAL);
    std::fesetenv(&modes);
    if (handle_ == nullptr) throw DeviceError(::dlerror());
    openmp_ = OpenMpRuntime::behind(handle_);
  }
  ~CpuModule() override { ::dlclose(handle_); }

  Function& function(const std::string& name) override {
    CpuFunction& function = functions_[name];
    function.entry = reinterpret_cast<Entry>(::dlsym(handle_, name.c_str()));
    function.openmp = openmp_;
    if (function.entry == nullptr) throw DeviceError(formatted("the binary has no {}", name));
    return function;
  }

 private:
  void* handle_ = nullptr;
  const OpenMpRuntime* openmp_ = nullptr;
  std::map<std::string, CpuFunction> functions_;
};

class CpuCall final : public Call {
 public:
  CpuCall(const CpuFunction& function, const Geometry& geometry,
          std::span<const Argument> arguments, bool is_attached)
      : Call(arguments),
        entry_(function.entry),
        openmp_(function.openmp),
        threads_(static_cast<int>(geometry.threads)),
        needs_all_threads_(geometry.needs_all_threads && openmp_ != nullptr),
        is_attached_(is_attached) {}

  void enqueue() override {
    if (needs_all_threads_ && !openmp_->is_sure_to_give(threads_)) {
      throw DeviceError(
          formatted("this kernel needs all of its {} threads, and OpenMP may give fewer here; "
                    "request one thread",
                    threads_));
    }
    const OpenMpRuntime::Threads threads(openmp_, threads_);
    try {
      entry_(pack());
    } catch (...) {
      if (!is_attached_) std::terminate();  // A candidate that throws has crashed.
      throw DeviceError("the kernel threw an exception");
    }
  }

 private:
  Entry entry_;
  const OpenMpRuntime* openmp_;
  int threads_;
  bool needs_all_threads_;
  bool is_attached_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(DeviceInfo info, bool is_attached)
      : info_(std::move(info)), is_attached_(is_attached) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Module> load(std::string_view binary) override {
    return std::make_unique<CpuModule>(binary);
  }
  std::unique_ptr<Module> load_portable(std::string_view /*text*/,
                                        std::string_view /*options*/) override {
    throw DeviceError("C++ kernels have no portable form");
  }
  std::unique_ptr<Memory> allocate_against(std::size_t bytes, Flank flank) override {
    return std::make_unique<CpuMemory>(bytes, flank);
  }

  void copy_in(Span to, const std::byte* from) override {
    std::memcpy(address_of(to), from, to.bytes);
  }
  void copy_out(std::byte* to, Span from) override {
    std::memcpy(to, address_of(from), from.bytes);
  }
  void copy(Span to, Span from) override { copy_out(address_of(to), from); }

  void fill(Span to, const Rows& rows, Scalar value) override {
    fill_rows(address_of(to), rows, value);
  }

  std::unique_ptr<Call> bind(Function& function, const Geometry& geometry,
                             std::span<const Argument> arguments) override {
    return std::make_unique<CpuCall>(static_cast<CpuFunction&>(function), geometry, arguments,
                                     is_attached_);
  }

  Seconds time(const std::function<void()>& enqueue) override {
    const Stopwatch stopwatch;
    enqueue();
    const Seconds elapsed = stopwatch.elapsed();
    wait();
    return elapsed;
  }

  // A kernel's rounding mode must not reach our checks or the next kernel.
  void wait() override {
    if (!is_attached_) std::fesetenv(FE_DFL_ENV);
  }
  void forget_kernels() override { OpenMpRuntime::reset_all(); }

 private:
  DeviceInfo info_;
  bool is_attached_;
};

}  // namespace

std::unique_ptr<Device> open_cpu_device(const DeviceInfo& info,
                                        std::optional<Attachment> attachment) {
  return std::make_unique<CpuDevice>(info, attachment.has_value());
}

}  // namespace burnish
