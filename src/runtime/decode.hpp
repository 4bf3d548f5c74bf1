// From a bundle's verified tables to plain data.
#pragma once

#include "runtime/contents.hpp"

namespace burnish::stored {
struct Recipe;
}  // namespace burnish::stored

namespace burnish::runtime {

// Checks every index, count and name that later code takes for granted. Throws an InputError.
BundledRecipe decode_recipe(const stored::Recipe& recipe);

}  // namespace burnish::runtime
