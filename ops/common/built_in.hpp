// The bundles that are inside this library.
#pragma once

#include <string_view>

#include "common/runtime_calls.hpp"

namespace burnish::ops {

// It is never closed, since threads may use it while the process exits.
burnish_bundle* built_in_bundle(std::string_view recipe);

}  // namespace burnish::ops
