// The `when`s that a kernel's launches depend on.
#pragma once

#include "recipe/recipe.hpp"

namespace burnish::probe {

struct Branch {
  Expression when{};
  std::string what{};  // "stage 'merge'"
};

// Of its stages, and of the buffers that they use.
std::vector<Branch> branches_of(const Kernel& kernel, const Recipe& recipe);

}  // namespace burnish::probe
