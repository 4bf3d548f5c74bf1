// A recipe and its nominees, in the runtime's terms.
#pragma once

#include "bundle/nominee.hpp"
#include "runtime/contents.hpp"
#include "tune/workshop.hpp"

namespace burnish::bundle {

// With no targets. Throws an InputError if a launch would have to do more than set arguments.
runtime::BundledRecipe describe_recipe(const Recipe& recipe);

// With times, and no model.
runtime::BundledTarget describe_target(Workshop& workshop, const runtime::BundledRecipe& recipe,
                                       std::span<const Site> sites,
                                       std::span<Nominee* const> chosen);

}  // namespace burnish::bundle
