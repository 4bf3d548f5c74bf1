#include "device/opencl/opencl_device.hpp"

#include <cstring>
#include <map>

#include "core/format.hpp"
#include "core/overloaded.hpp"
#include "device/host.hpp"
#include "device/opencl/api.hpp"

namespace burnish {
namespace opencl {
namespace {

class OpenClMemory final : public Memory {
 public:
  // PoCL computes in place on memory that we supply, which gives it guard pages.
  OpenClMemory(const Context& context, cl_command_queue queue, std::size_t bytes, Flank flank,
               bool in_place)
      : queue_(queue), bytes_(bytes) {
    if (in_place) pages_.emplace(bytes, flank);
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (in_place ? CL_MEM_USE_HOST_PTR : 0);
    whole_ = create(api().clCreateBuffer, context.get(), flags, bytes,
                    in_place ? pages_->address() : nullptr);
  }
  ~OpenClMemory() override { api().clFinish(queue_); }

  std::byte* host_address() override { return pages_ ? pages_->address() : nullptr; }
  cl_mem whole() const { return whole_.get(); }

  // A kernel cannot take an offset, so it takes a sub-buffer.
  cl_mem part(Span span) {
    if (span.bytes == bytes_) return whole();
    Owned<cl_mem>& part = parts_[{span.offset, span.bytes}];
    if (!part) {
      const cl_buffer_region region{.origin = span.offset, .size = span.bytes};
      part = create(api().clCreateSubBuffer, whole(), cl_mem_flags{0},
                    cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region);
    }
    return part.get();
  }

 private:
  cl_command_queue queue_;
  std::size_t bytes_;
  std::optional<GuardedPages> pages_;
  Owned<cl_mem> whole_;
  std::map<std::pair<std::size_t, std::size_t>, Owned<cl_mem>> parts_;
};

OpenClMemory& memory_of(Span span) { return *static_cast<OpenClMemory*>(span.memory); }

class OpenClFunction final : public Function {
 public:
  OpenClFunction(cl_program program, cl_device_id device, const std::string& name)
      : kernel_(create(api().clCreateKernel, program, name.c_str())),
        local_bytes_(query<std::int64_t>(api().clGetKernelWorkGroupInfo, kernel_.get(), device,
                                         CL_KERNEL_LOCAL_MEM_SIZE)) {}

  Resources resources() const override { return {.shared_bytes = local_bytes_}; }
  cl_kernel kernel() const { return kernel_.get(); }
  std::int64_t local_bytes() const { return local_bytes_; }

 private:
  Owned<cl_kernel> kernel_;
  std::int64_t local_bytes_;
};

class OpenClModule final : public Module {
 public:
  OpenClModule(const Context& context, std::string_view binary)
      : device_(context.device()), program_(context.load(binary)) {}

  Function& function(const std::string& name) override {
    return functions_.try_emplace(name, program_.get(), device_, name).first->second;
  }

 private:
  cl_device_id device_;
  Owned<cl_program> program_;
  std::map<std::string, OpenClFunction> functions_;
};

void set_argument(cl_kernel kernel, cl_uint index, const Argument& argument) {
  const auto set = [&](std::size_t bytes, const void* value) {
    check(api().clSetKernelArg(kernel, index, bytes, value));
  };
  std::visit(Overloaded{[&](const Scalar& scalar) { set(size_of(scalar.type), scalar.data()); },
                        [&](LocalMemory local) { set(local.bytes, nullptr); },
                        [&](Span span) {
                          cl_mem buffer =
                              span.memory == nullptr ? nullptr : memory_of(span).part(span);
                          set(sizeof(cl_mem), static_cast<const void*>(&buffer));
                        }},
             argument);
}

class OpenClDevice final : public Device {
 public:
  explicit OpenClDevice(DeviceInfo info)
      : info_(std::move(info)),
        context_(info_.id.index),
        queue_(create(api().clCreateCommandQueue, context_.get(), context_.device(),
                      cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE})) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Module> load(std::string_view binary) override {
    return std::make_unique<OpenClModule>(context_, binary);
  }
  std::unique_ptr<Memory> allocate_against(std::size_t bytes, Flank flank) override {
    return std::make_unique<OpenClMemory>(context_, queue_.get(), bytes, flank,
                                          info_.has_guard_pages);
  }

  void copy_in(Span to, const std::byte* from) override {
    if (std::byte* address = idle_host_address(to)) {
      std::memcpy(address, from, to.bytes);
      return;
    }
    enqueue(api().clEnqueueWriteBuffer, memory_of(to).whole(), CL_FALSE, to.offset, to.bytes, from);
    wait();
  }
  void copy_out(std::byte* to, Span from) override {
    enqueue(api().clEnqueueReadBuffer, memory_of(from).whole(), CL_FALSE, from.offset, from.bytes,
            to);
    wait();
  }
  void copy(Span to, Span from) override {
    enqueue(api().clEnqueueCopyBuffer, memory_of(from).whole(), memory_of(to).whole(), from.offset,
            to.offset, from.bytes);
  }

  void fill(Span to, const Rows& rows, Scalar value) override {
    if (std::byte* address = idle_host_address(to)) {
      fill_rows(address, rows, value);
      return;
    }
    const std::size_t size = size_of(value.type);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      enqueue(api().clEnqueueFillBuffer, memory_of(to).whole(), value.data(), size,
              to.offset + (rows.offset + row * rows.pitch) * size, rows.length * size);
    }
  }

  void launch(Function& function, const Geometry& geometry,
              std::span<const Argument> arguments) override {
    const auto& target = static_cast<OpenClFunction&>(function);
    std::int64_t local_bytes = target.local_bytes();
    for (cl_uint index = 0; index < arguments.size(); ++index) {
      if (const auto* local = std::get_if<LocalMemory>(&arguments[index])) {
        local_bytes += static_cast<std::int64_t>(local->bytes);
      }
      set_argument(target.kernel(), index, arguments[index]);
    }
    if (local_bytes > info_.shared_bytes) {  // PoCL would abort.
      throw DeviceError(formatted("too much local memory: {} bytes, where the device has {}",
                                  local_bytes, info_.shared_bytes));
    }
    std::array<std::size_t, 3> global{};
    std::array<std::size_t, 3> block{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      block[axis] = static_cast<std::size_t>(geometry.block[axis]);
      global[axis] = block[axis] * static_cast<std::size_t>(geometry.grid[axis]);
    }
    enqueue(api().clEnqueueNDRangeKernel, target.kernel(),
            static_cast<cl_uint>(geometry.dimensions), nullptr, global.data(), block.data());
  }

  // Each command's own duration, which leaves out the gaps between them.
  Seconds time(const std::function<void()>& enqueue_work) override {
    const std::size_t first = events_.size();
    is_timing_ = true;
    enqueue_work();
    const std::vector<Owned<cl_event>> events = finish();
    std::chrono::nanoseconds total{};
    for (const Owned<cl_event>& event : std::span(events).subspan(first)) {
      const auto instant = [&](cl_profiling_info which) {
        return std::chrono::nanoseconds(
            query<std::int64_t>(api().clGetEventProfilingInfo, event.get(), which));
      };
      total += instant(CL_PROFILING_COMMAND_END) - instant(CL_PROFILING_COMMAND_START);
    }
    return total;
  }

  void wait() override { finish(); }

 private:
  template <class Command, class... Arguments>
  void enqueue(Command command, Arguments... arguments) {
    cl_event event = nullptr;
    check(command(queue_.get(), arguments..., 0, nullptr, &event));
    events_.emplace_back(event);
  }

  // Where the device computes in our memory, writing it ourselves beats queueing a command.
  std::byte* idle_host_address(Span span) {
    std::byte* address = span.memory->host_address();
    if (address == nullptr || is_timing_) return nullptr;
    wait();
    return address + span.offset;
  }

  // A failure lasts, as on CUDA: drivers differ on whether they report it twice.
  std::vector<Owned<cl_event>> finish() {
    is_timing_ = false;
    if (status_ == CL_SUCCESS && !events_.empty()) status_ = api().clFinish(queue_.get());
    for (const Owned<cl_event>& event : events_) {
      if (status_ != CL_SUCCESS) break;
      status_ = query<cl_int>(api().clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    }
    check(status_);
    return std::exchange(events_, {});
  }

  DeviceInfo info_;
  Context context_;
  Owned<cl_command_queue> queue_;
  std::vector<Owned<cl_event>> events_;  // Of the commands since the last wait.
  cl_int status_ = CL_SUCCESS;
  bool is_timing_ = false;
};

}  // namespace
}  // namespace opencl

std::unique_ptr<Device> open_opencl_device(const DeviceInfo& info) {
  return std::make_unique<opencl::OpenClDevice>(info);
}

}  // namespace burnish
