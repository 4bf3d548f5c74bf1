// Gives a built-in recipe's files a place on disk, where compilers can read them.
#pragma once

#include "builtin/builtin.hpp"

namespace burnish::builtin {

// A folder that holds them for as long as this process lives. It is in the cache if that can be
// written, and many processes may ask for it at once.
Path unpacked(const std::vector<File>& files);

}  // namespace burnish::builtin
