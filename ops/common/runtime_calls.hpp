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

inline OwnedStage prepare_stage(burnish_bundle* bundle, const burnish_request& request) {
  burnish_stage* stage = nullptr;
  call(burnish_prepare, bundle, &request, &stage);
  return OwnedStage(stage);
}

}  // namespace burnish::ops
