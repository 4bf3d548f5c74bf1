// Gathers targets into one bundle, in an order that does not depend on how they came.
#pragma once

#include "runtime/contents.hpp"

namespace burnish::bundle {

// Targets that are there already are not repeated. Throws an InputError, at `origin`, if the recipe
// is at odds with one of the same id.
void merge_into(std::vector<runtime::BundledRecipe>& recipes, runtime::BundledRecipe more,
                const Location& origin);

}  // namespace burnish::bundle
