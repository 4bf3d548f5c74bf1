#include "device/cuda/cuda_device.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "core/format.hpp"
#include "device/argument_pack.hpp"
#include "device/cuda/cuda_memory.hpp"

namespace burnish {
namespace cuda {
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
    CudaMemory& memory = symbols_[name];
    Span span{.memory = &memory};
    check(driver().find_symbol(&memory.address, &span.bytes, handle_, name.c_str()));
    return span;
  }

 private:
  std::string image_;
  Handle handle_ = nullptr;
  std::map<std::string, CudaFunction> functions_;
  std::map<std::string, CudaMemory> symbols_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(DeviceInfo info) : info_(std::move(info)) {
    Handle context = nullptr;
    void* gate = nullptr;
    check(driver().initialize(0));
    check(driver().device_at(&device_, info_.id.index));
    check(driver().retain_context(&context, device_));
    check(driver().set_context(context));
    check(driver().create_stream(&stream_, stream_non_blocking));
    check(driver().create_event(&start_, 0));
    check(driver().create_event(&stop_, 0));
    check(driver().allocate_host(&gate, sizeof *gate_, host_memory_mapped));
    check(driver().host_to_device_address(&gate_address_, gate, 0));
    gate_ = static_cast<std::uint32_t*>(gate);
    open_gate();
  }

  ~CudaDevice() override {
    driver().synchronize(stream_);
    driver().free_host(gate_);
    driver().destroy_event(stop_);
    driver().destroy_event(start_);
    driver().destroy_stream(stream_);
    driver().release_context(device_);
  }

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Module> load(std::string_view binary) override {
    return std::make_unique<CudaModule>(binary);
  }
  std::unique_ptr<Memory> allocate_against(std::size_t bytes, Flank flank) override {
    return allocate_on(device_, bytes, flank);
  }

  void copy_in(Span to, const std::byte* from) override {
    check(driver().copy_in(address_of(to), from, to.bytes, stream_));
    wait();
  }
  void copy_out(std::byte* to, Span from) override {
    check(driver().copy_out(to, address_of(from), from.bytes, stream_));
    wait();
  }
  void copy(Span to, Span from) override {
    enqueued(driver().copy(address_of(to), address_of(from), from.bytes, stream_));
  }

  void fill(Span to, const Rows& rows, Scalar value) override {
    const Size size = size_of(value.type);
    const Address start = address_of(to) + rows.offset * size;
    const Size pitch = std::max(rows.pitch, rows.length) * size;
    const auto low = static_cast<std::uint32_t>(value.bits);
    const auto high = static_cast<std::uint32_t>(value.bits >> 32);
    if (size == 1) {
      enqueued(driver().fill8(start, pitch, low, rows.length, rows.rows, stream_));
    } else if (size == 2) {
      enqueued(driver().fill16(start, pitch, low, rows.length, rows.rows, stream_));
    } else if (size == 4 || low == high) {
      enqueued(driver().fill32(start, pitch, low, rows.length * size / 4, rows.rows, stream_));
    } else {  // The driver fills words of at most four bytes: each half is a column of them.
      for (Size row = 0; row < rows.rows; ++row) {
        enqueued(driver().fill32(start + row * pitch, 8, low, 1, rows.length, stream_));
        enqueued(driver().fill32(start + row * pitch + 4, 8, high, 1, rows.length, stream_));
      }
    }
  }

  void launch(Function& function, const Geometry& geometry,
              std::span<const Argument> arguments) override {
    ClusterAttribute cluster;
    LaunchConfig config{.shared_bytes = static_cast<unsigned>(geometry.shared_bytes),
                        .stream = stream_,
                        .attributes = &cluster,
                        .attribute_count = geometry.cluster == Dim3{1, 1, 1} ? 0U : 1U};
    std::ranges::copy(geometry.grid, config.grid.begin());
    std::ranges::copy(geometry.block, config.block.begin());
    std::ranges::copy(geometry.cluster, cluster.blocks.begin());
    Handle handle = static_cast<CudaFunction&>(function).ready_for(geometry, info_);
    enqueued(driver().launch(&config, handle, arguments_.pack(arguments, address_of), nullptr));
  }

  // Two events are about a microsecond apart even with nothing between them.
  Seconds time(const std::function<void()>& enqueue) override {
    if (!event_gap_) {
      std::array<Seconds, 9> gaps{};
      for (Seconds& gap : gaps) gap = time_between_events([] {});
      std::ranges::sort(gaps);
      event_gap_ = gaps[gaps.size() / 2];
    }
    const Seconds elapsed = time_between_events(enqueue);
    return elapsed - std::min(*event_gap_, elapsed / 2);
  }

  void wait() override { check(driver().synchronize(stream_)); }

 private:
  // The stream waits at a gate until everything is queued, so our launch latency is not timed.
  Seconds time_between_events(const std::function<void()>& enqueue) {
    check(driver().wait_for_value(stream_, gate_address_, ++ticket_, wait_until_equal));
    queued_ = 0;
    try {
      check(driver().record_event(start_, stream_));
      enqueue();
      check(driver().record_event(stop_, stream_));
    } catch (...) {
      open_gate();
      throw;
    }
    open_gate();
    wait();
    float elapsed = 0;
    check(driver().elapsed_ms(&elapsed, start_, stop_));
    return Milliseconds(elapsed);
  }

  // Enqueuing blocks once the stream's queue is full, which behind a shut gate is for ever.
  static constexpr std::uint64_t max_queued_behind_gate = 128;

  void open_gate() { std::atomic_ref(*gate_).store(ticket_); }

  void enqueued(Result result) {
    check(result);
    if (++queued_ == max_queued_behind_gate) open_gate();
  }

  DeviceInfo info_;
  int device_ = 0;
  Handle stream_ = nullptr;
  Handle start_ = nullptr;
  Handle stop_ = nullptr;
  std::uint32_t* gate_ = nullptr;
  Address gate_address_ = 0;
  std::uint32_t ticket_ = 0;
  std::uint64_t queued_ = 0;
  std::optional<Seconds> event_gap_;
  ArgumentPack arguments_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Device> open_cuda_device(const DeviceInfo& info) {
  return std::make_unique<cuda::CudaDevice>(info);
}

}  // namespace burnish
