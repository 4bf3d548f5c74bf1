#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "core/format.hpp"
#include "device/cpu/cpu_device.hpp"
#include "device/cpu/instruction_sets.hpp"
#include "device/host.hpp"

namespace burnish {
namespace {

// The value on the first line that starts with `key`.
std::string field_of(const std::string& cpuinfo, std::string_view key) {
  for (const std::string& line : split(cpuinfo, '\n')) {
    if (line.starts_with(key)) return std::string(trimmed(line.substr(line.find(':') + 1)));
  }
  return "";
}

// Without cpufreq, as in a virtual machine, what /proc/cpuinfo gives does not vary.
std::int64_t nominal_clock_hz(const std::string& cpuinfo) {
  for (const char* name : {"base_frequency", "cpuinfo_max_freq"}) {
    const auto kilohertz = try_read_file(Path("/sys/devices/system/cpu/cpu0/cpufreq") / name, 32);
    if (kilohertz) return 1000 * std::strtoll(kilohertz->c_str(), nullptr, 10);
  }
  return 1'000'000 * std::strtoll(field_of(cpuinfo, "cpu MHz").c_str(), nullptr, 10);
}

}  // namespace

std::int64_t capped_threads(std::int64_t wanted) {
  std::int64_t cap = 0;
  std::istringstream(environment_value("OMP_NUM_THREADS").value_or("")) >> cap;
  return cap > 0 ? std::min(cap, wanted) : wanted;
}

DeviceInfo describe_cpu() {
  const std::string cpuinfo = try_read_file("/proc/cpuinfo", 8192).value_or("");
  utsname system{};
  ::uname(&system);

  DeviceInfo info{.name = field_of(cpuinfo, "model name"),
                  .driver = "OpenMP",
                  .architecture = system.machine,
                  .is_host = true,
                  .has_guard_pages = true,
                  .cores = capped_threads(usable_cores()),
                  .clock_hz = nominal_clock_hz(cpuinfo),
                  .instruction_sets = usable_instruction_sets()};
  if (info.name.empty()) info.name = formatted("CPU part {}", field_of(cpuinfo, "CPU part"));
  if (std::ranges::count(info.instruction_sets, "__AVX__") > 0) info.vector_bytes = 32;
  if (std::ranges::count(info.instruction_sets, "__AVX512F__") > 0) info.vector_bytes = 64;
  info.max_threads = info.cores;
  info.cache_bytes =
      std::max({::sysconf(_SC_LEVEL3_CACHE_SIZE), ::sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
  info.memory_bytes = info.max_allocation = usable_memory();
  return info;
}

}  // namespace burnish
