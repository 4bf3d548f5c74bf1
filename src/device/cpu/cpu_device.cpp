#include "device/cpu/cpu_device.hpp"

#include <dlfcn.h>

#include <cfenv>
#include <cstring>
#include <map>

#include "core/format.hpp"
#include "device/argument_pack.hpp"
#include "device/cpu/openmp.hpp"
#include "device/host.hpp"

namespace burnish {
namespace {

using Entry = void (*)(void* const*);

class CpuMemory final : public Memory {
 public:
  CpuMemory(std::size_t bytes, Flank flank) : pages_(bytes, flank) {}
  std::byte* host_address() override { return pages_.address(); }

 private:
  GuardedPages pages_;
};

std::byte* address_of(Span span) {
  return span.memory == nullptr ? nullptr : span.memory->host_address() + span.offset;
}

struct CpuFunction final : Function {
  Entry entry = nullptr;
  const OpenMpRuntime* openmp = nullptr;  // Null if the code does not use it.
};

class CpuModule final : public Module {
 public:
  explicit CpuModule(std::string_view binary) : file_(create_memory_file("kernel")) {
    if (!write_all(file_.get(), binary)) throw_errno("load a kernel");
    handle_ = ::dlopen(file_.path().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr) throw DeviceError(::dlerror());
    // Code built with -ffast-math may turn on flush-to-zero as it loads.
    std::fesetenv(FE_DFL_ENV);
    openmp_ = OpenMpRuntime::behind(handle_);
  }

  ~CpuModule() override {
    ::dlclose(handle_);
    // Some objects cannot unload. Were the descriptor reused, the loader would know its name and
    // hand this code to the next candidate.
    if (::dlopen(file_.path().c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr) file_.release();
  }

  Function& function(const std::string& name) override {
    CpuFunction& function = functions_[name];
    function.entry = reinterpret_cast<Entry>(::dlsym(handle_, name.c_str()));
    function.openmp = openmp_;
    if (function.entry == nullptr) throw DeviceError(formatted("the binary has no {}", name));
    return function;
  }

 private:
  Descriptor file_;
  void* handle_ = nullptr;
  const OpenMpRuntime* openmp_ = nullptr;
  std::map<std::string, CpuFunction> functions_;
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(DeviceInfo info) : info_(std::move(info)) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Module> load(std::string_view binary) override {
    return std::make_unique<CpuModule>(binary);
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

  // A kernel that throws has crashed: its exception must not pass for one of ours.
  // NOLINTNEXTLINE(bugprone-exception-escape)
  void launch(Function& function, const Geometry& geometry,
              std::span<const Argument> arguments) noexcept override {
    const auto& target = static_cast<CpuFunction&>(function);
    if (target.openmp != nullptr) target.openmp->set_threads(static_cast<int>(geometry.threads));
    target.entry(arguments_.pack(
        arguments, [](Span span) { return reinterpret_cast<std::uintptr_t>(address_of(span)); }));
  }

  Seconds time(const std::function<void()>& enqueue) override {
    const Stopwatch stopwatch;
    enqueue();
    const Seconds elapsed = stopwatch.elapsed();
    wait();
    return elapsed;
  }

  // A kernel's rounding mode must not reach our checks or the next kernel.
  void wait() override { std::fesetenv(FE_DFL_ENV); }
  void forget_kernels() override { OpenMpRuntime::reset_all(); }

 private:
  DeviceInfo info_;
  ArgumentPack arguments_;
};

}  // namespace

std::unique_ptr<Device> open_cpu_device(const DeviceInfo& info) {
  return std::make_unique<CpuDevice>(info);
}

}  // namespace burnish
