// What tells one version of a recipe from another. None depends on comments in the recipe, on
// where anything is written, or on what only the tuner, the probe or the cost model reads.
#pragma once

#include "bundle/nominee.hpp"

namespace burnish::bundle {

// Of what an application's calls depend on.
std::string digest_of_operation(const Recipe& recipe);

// Of that, how it is checked, and all the backend's kernels, whichever of them are chosen.
std::string digest_of_recipe(const Recipe& recipe, Backend backend);

// Of the operation, how it is checked, and only the nominees' kernels, with all their headers.
std::string digest_of_sources(std::span<const Site> sites, std::span<Nominee* const> chosen);

}  // namespace burnish::bundle
