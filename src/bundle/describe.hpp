// A recipe and its nominees, in the runtime's terms.
#pragma once

#include "bundle/nominee.hpp"
#include "runtime/contents.hpp"
#include "tune/workshop.hpp"

namespace burnish::bundle {

// With no targets. Throws an InputError if a launch would have to do more than set arguments.
runtime::BundledRecipe describe_recipe(const Recipe& recipe);

// With times, and no model. There is a compiled program for each nominee.
runtime::BundledTarget describe_target(const runtime::BundledRecipe& recipe,
                                       std::span<const Site> sites,
                                       std::span<Nominee* const> chosen,
                                       std::vector<Program> programs);
// The same, after compiling them.
runtime::BundledTarget describe_target(Workshop& workshop, const runtime::BundledRecipe& recipe,
                                       std::span<const Site> sites,
                                       std::span<Nominee* const> chosen);

// As it ships, by no toolchain in particular: enough to read its sources, and not to compile them.
Draft bare_draft(const Configuration& configuration, const Problem& home, SourceShelf& shelf);

}  // namespace burnish::bundle
