// From plain data to a bundle's bytes. The same data gives the same bytes.
#pragma once

#include "runtime/contents.hpp"

namespace burnish::bundle {

// The header and the payload. Code that several entries share is there once.
std::string encode_bundle(std::span<const runtime::BundledRecipe> recipes);

}  // namespace burnish::bundle
