// What a recipe says to `probe` alone.
#pragma once

#include <optional>

#include "expr/expression.hpp"

namespace burnish {

enum class AdapterPolicy : std::uint8_t { hardware_required, hardware_preferred, any };
const std::vector<std::string>& adapter_policy_names();  // In that order.

// A deliberate bug.
struct Mutation {
  std::string name{};
  std::optional<std::string> kernel{};  // By default, it is for every kernel.
  std::optional<Expression> when{};
  std::string find{};
  std::string replace{};
};

struct ProbeBounds {
  std::uint64_t samples = 8;  // Wrong elements listed for an output.
  std::uint64_t shapes = 64;
  std::uint64_t mutants = 1000;
  std::uint64_t artifacts = 48;
  std::uint64_t artifact_bytes = std::uint64_t{64} << 20;  // Of all of them together.
};

struct ProbeSettings {
  AdapterPolicy policy = AdapterPolicy::hardware_required;
  ProbeBounds bounds{};
  std::vector<Mutation> mutations{};
};

}  // namespace burnish
