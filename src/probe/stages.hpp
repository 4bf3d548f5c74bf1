// A pass for each stage: it runs, and agrees with its own reference if it has one.
#pragma once

#include "probe/evidence.hpp"
#include "probe/testbed.hpp"

namespace burnish::probe {

struct StagePasses {
  std::vector<Pass> passes{};
  std::optional<Fault> damage{};  // By the first stage to write outside its outputs.
  bool all_ran = true;
};

// Under a clock, these see the first step alone.
StagePasses run_stage_passes(Testbed& base);
std::vector<Pass> skipped_stage_passes(Testbed& base, const std::string& why);

}  // namespace burnish::probe
