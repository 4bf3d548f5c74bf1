#include "runtime/fitness.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "core/format.hpp"

namespace burnish::runtime {
namespace {

// PTX for sm_80 runs on any later GPU, for sm_100f on later ones of that family, and for sm_90a on
// that one alone.
bool runs_ptx_for(std::string_view target, std::int64_t capability) {
  if (!target.starts_with("sm_")) return false;
  std::int64_t least = INT64_MAX;
  std::from_chars(target.begin() + 3, target.end(), least);
  if (target.ends_with('a')) return capability == least;
  return capability >= least && (!target.ends_with('f') || capability / 10 == least / 10);
}

}  // namespace

std::set<std::string> needs_of(const BundledEntry& entry) {
  std::set<std::string> needs;
  for (const auto& binary : entry.program.binaries) {
    needs.insert(binary->needs.begin(), binary->needs.end());
  }
  return needs;
}

[[gnu::cold]] std::optional<std::string> why_incompatible(const BundledEntry& entry,
                                                          const DeviceInfo& made_on,
                                                          const DeviceInfo& device) {
  const Backend backend = device.id.backend;
  if (backend == Backend::opencl) {
    // The source might build anywhere, but only the recipe can say that it is right there.
    const bool is_kin = made_on.platform == device.platform && made_on.is_host == device.is_host &&
                        made_on.warp_size == device.warp_size;
    if (is_kin || entry.is_portable) return std::nullopt;
    return formatted("it was checked on {} under {}, and this is {} under {}", made_on.name,
                     made_on.platform, device.name, device.platform);
  }
  if (backend == Backend::cpu && made_on.architecture != device.architecture) {
    return formatted("it is code for {}, and this is {}", made_on.architecture,
                     device.architecture);
  }
  std::vector<std::string> missing;
  for (const std::string& need : needs_of(entry)) {
    const bool is_met = backend == Backend::cuda
                            ? runs_ptx_for(need, device.compute_capability)
                            : std::ranges::count(device.instruction_sets, need) > 0;
    if (!is_met) missing.push_back(replaced(replaced(need, "__ARM_FEATURE_", ""), "__", ""));
  }
  if (missing.empty()) return std::nullopt;
  return formatted("it needs {}, which {} lacks", joined(missing), device.name);
}

bool is_same_device(const DeviceInfo& a, const DeviceInfo& b) {
  return a.name == b.name && a.cores == b.cores;
}

// Of code for CPUs, that which uses most of this one is likely to be fastest.
Distance distance_to(const BundledTarget& target, const DeviceInfo& device) {
  const DeviceInfo& made_on = target.device;
  std::ptrdiff_t needs = 0;
  for (const BundledEntry& entry : target.entries) {
    needs = std::max(needs, std::ssize(needs_of(entry)));
  }
  if (is_same_device(made_on, device)) return {false, false, false, -needs, 0};
  return {
      true, made_on.name != device.name, made_on.architecture != device.architecture, -needs,
      std::abs(std::log(static_cast<double>(made_on.cores) / static_cast<double>(device.cores)))};
}

Rates rates_on(const BundledEntry& entry, const DeviceInfo& made_on, const DeviceInfo& device) {
  Rates rates = entry.rates;
  if (made_on.cores == device.cores) return rates;
  const auto has_own_count = [](const ProgramStage& stage) {
    return stage.spec.threads && !stage.spec.threads->mentions("device.cores");
  };
  const auto cores = static_cast<double>(device.cores);
  const double units = std::ranges::any_of(entry.program.stages, has_own_count)
                           ? std::min(rates.units, cores)
                           : cores;
  const double gain = units / rates.units;
  for (double* each : {&rates.kernel_macs_cycle, &rates.prepare_bytes_cycle,
                       &rates.merge_bytes_cycle, &rates.units}) {
    *each *= gain;
  }
  return rates;
}

std::optional<Rates> stated_rates_on(const BundledEntry& entry, const DeviceInfo& device) {
  for (const auto& [name, stated] : entry.stated_rates) {
    if (device.name.find(name) == std::string::npos) continue;
    Rates rates = stated;
    rates.units = static_cast<double>(device.cores);
    return rates;
  }
  return std::nullopt;
}

}  // namespace burnish::runtime
