// How well what was made on one device suits another.
#pragma once

#include <set>

#include "runtime/contents.hpp"

namespace burnish::runtime {

std::set<std::string> needs_of(const BundledEntry& entry);  // Of all its binaries.

// Why the entry's code must not run on the device, if it must not.
std::optional<std::string> why_incompatible(const BundledEntry& entry, const DeviceInfo& made_on,
                                            const DeviceInfo& device);

// Whether times measured on one hold for the other.
bool is_same_device(const DeviceInfo& a, const DeviceInfo& b);

// Lower is nearer. The same device is nearest of all.
using Distance = std::tuple<bool, bool, bool, std::ptrdiff_t, double>;
Distance distance_to(const BundledTarget& target, const DeviceInfo& device);

// The entry's rates for a device with other cores.
Rates rates_on(const BundledEntry& entry, const DeviceInfo& made_on, const DeviceInfo& device);
// Those that the recipe states for it, if any.
std::optional<Rates> stated_rates_on(const BundledEntry& entry, const DeviceInfo& device);

}  // namespace burnish::runtime
