// <burnish/runtime.h> with exceptions and owners. It is all that operators know of the runtime.
#pragma once

#include <memory>

#include "c_api/boundary.hpp"

namespace burnish::ops {

// Calls a function of the runtime, and throws its failure as a Refusal.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  burnish_error error;  // Clearing its message would show in the time of a small launch.
  error.struct_size = sizeof error;
  const burnish_status status = function(arguments..., &error);
  if (status != BURNISH_OK) throw c_api::Refusal(status, error.message);
}

struct ReleaseStage {
  void operator()(burnish_stage* stage) const { burnish_release(stage); }
};
using OwnedStage = std::unique_ptr<burnish_stage, ReleaseStage>;

// An operator whose output is empty has no stage.
inline void describe_pick(const burnish_stage* stage, burnish_candidate* pick) {
  if (stage == nullptr) throw NoEntry("the output is empty, so nothing runs");
  call(burnish_stage_pick, stage, pick);
}

// What becomes the fixed buffer of that name.
struct Weights {
  burnish_fixed as_fixed(std::size_t bytes) const {
    burnish_fixed fixed = BURNISH_FIXED("weights", data, bytes);
    fixed.is_on_device = are_on_device;
    return fixed;
  }

  const void* data = nullptr;
  std::uint32_t are_on_device = 0;  // As in burnish_fixed.
};

}  // namespace burnish::ops
