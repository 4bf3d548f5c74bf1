#include "device/monitor.hpp"

#include <sstream>

#include "core/shared_library.hpp"

namespace burnish {
namespace {

// Our threads wait for a core when other programs, or a container's quota, hold them back.
class SchedulerMonitor final : public Monitor {
 public:
  void start() override { before_ = read_totals(); }

  Disturbance finish() override {
    const Totals after = read_totals();
    const double waiting = after.waiting_ns - before_.waiting_ns;
    return {.shared = waiting > 1e6 && waiting > 0.2 * (after.running_ns - before_.running_ns)};
  }

 private:
  struct Totals {
    double running_ns = 0;
    double waiting_ns = 0;
  };

  static Totals read_totals() {
    Totals totals;
    std::error_code ignored;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
      Totals one;
      std::istringstream(try_read_file(thread.path() / "schedstat", 100).value_or("")) >>
          one.running_ns >> one.waiting_ns;
      totals.running_ns += one.running_ns;
      totals.waiting_ns += one.waiting_ns;
    }
    return totals;
  }

  Totals before_;
};

class NvmlMonitor final : public Monitor {
 public:
  explicit NvmlMonitor(const DeviceInfo& device)
      : counts_processes_(device.id.backend == Backend::cuda) {
    int (*initialize)() = library_["nvmlInit_v2"];
    int (*find)(const char*, void**) = library_["nvmlDeviceGetHandleByPciBusId_v2"];
    if (initialize() != 0 || find(device.pci_address.c_str(), &device_) != 0) {
      throw SystemError("NVML does not know the device");
    }
  }

  Disturbance finish() override {
    if (last_reading_ && last_reading_->elapsed() < reading_interval) return disturbance_;
    last_reading_.emplace();
    unsigned long long reasons = 0;
    unsigned processes = 0;  // With no room for the list, the call gives its length.
    throttle_reasons_(device_, &reasons);
    if (counts_processes_) running_processes_(device_, &processes, nullptr);
    disturbance_ = {.throttled = (reasons & slowdown_reasons) != 0, .shared = processes > 1};
    return disturbance_;
  }

 private:
  // Power cap, hardware slowdown, the two thermal slowdowns and the power brake.
  static constexpr unsigned long long slowdown_reasons = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;
  static constexpr Seconds reading_interval{0.25};  // A reading can cost more than a trial.

  SharedLibrary library_{{"libnvidia-ml.so.1"}, "no NVML"};
  int (*throttle_reasons_)(void*, unsigned long long*) =
      library_["nvmlDeviceGetCurrentClocksThrottleReasons"];
  int (*running_processes_)(void*, unsigned*,
                            void*) = library_["nvmlDeviceGetComputeRunningProcesses_v3"];
  void* device_ = nullptr;
  bool counts_processes_;  // Not under OpenCL, where our own compilers hold contexts.
  std::optional<Stopwatch> last_reading_;
  Disturbance disturbance_;
};

}  // namespace

std::unique_ptr<Monitor> make_monitor(const DeviceInfo& device) {
  if (device.is_host) return std::make_unique<SchedulerMonitor>();
  try {
    return std::make_unique<NvmlMonitor>(device);
  } catch (const SystemError&) {
    return std::make_unique<Monitor>();
  }
}

}  // namespace burnish
