// From a target's measured times to its cost model.
#pragma once

#include "runtime/contents.hpp"

namespace burnish::bundle {

// Given the target's shapes, and each entry's seconds and `rates.units`, fills in the other rates,
// the corrections, the scales and the cross-validated error. That takes most of the time, unless it
// is known.
void fit_model(const runtime::BundledRecipe& recipe, runtime::BundledTarget& target,
               std::optional<runtime::ModelError> known_error = {});

}  // namespace burnish::bundle
