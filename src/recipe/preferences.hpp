// How a T1 file asks to be run. Flags override each part.
#pragma once

#include <optional>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/time.hpp"

namespace burnish {

struct DevicePreference {
  Location where{};
  std::int64_t platform = 0;
  std::int64_t index = 0;
  std::string name{};  // Part of it.
};

struct Preferences {
  std::optional<std::string> strategy{};
  std::optional<InputError> strategy_refusal{};  // Stands unless a flag chooses another.
  std::optional<std::uint64_t> seed{};

  std::optional<std::uint64_t> trials{};
  std::optional<double> fraction{};
  std::optional<Seconds> time{};

  std::optional<DevicePreference> device{};
  std::optional<Path> results_file{};  // For T4.
  std::string time_unit = "milliseconds";
  bool is_quiet = false;
};

}  // namespace burnish
