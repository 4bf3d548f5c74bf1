// A built-in recipe's default bundle. The command compiles those, so they are not in it, but in
// libburnish_ops.
#pragma once

#include <string>
#include <string_view>

namespace burnish::builtin {

// The bytes last as long as the process.
std::string_view default_bundle(const std::string& name);

}  // namespace burnish::builtin
