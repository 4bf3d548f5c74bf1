#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "core/format.hpp"
#include "device/cpu/cpu_device.hpp"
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

}  // namespace

std::int64_t capped_threads(std::int64_t wanted) {
  std::int64_t cap = 0;
  std::istringstream(environment_value("OMP_NUM_THREADS").value_or("")) >> cap;
  return cap > 0 ? std::min(cap, wanted) : wanted;
}

DeviceInfo describe_cpu() {
  const std::string cpuinfo = try_read_file("/proc/cpuinfo", 8192).value_or("");
  const std::string flags = field_of(cpuinfo, "flags") + " ";
  utsname system{};
  ::uname(&system);

  DeviceInfo info{.name = field_of(cpuinfo, "model name"),
                  .driver = "OpenMP",
                  .architecture = system.machine,
                  .is_host = true,
                  .has_guard_pages = true,
                  .cores = capped_threads(usable_cores())};
  if (info.name.empty()) info.name = formatted("CPU part {}", field_of(cpuinfo, "CPU part"));
  if (flags.find(" avx ") != std::string::npos) info.vector_bytes = 32;
  if (flags.find(" avx512f ") != std::string::npos) info.vector_bytes = 64;
  info.max_threads = info.cores;
  info.cache_bytes =
      std::max({::sysconf(_SC_LEVEL3_CACHE_SIZE), ::sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
  info.memory_bytes = info.max_allocation = usable_memory();
  return info;
}

}  // namespace burnish
