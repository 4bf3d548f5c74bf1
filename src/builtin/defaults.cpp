#include "builtin/defaults.hpp"

#include "burnish/ops.h"
#include "core/error.hpp"
#include "core/shared_library.hpp"

namespace burnish::builtin {

std::string_view default_bundle(const std::string& name) {
  constexpr const char* file = "libburnish_ops.so.1";
  const Path folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  const SharedLibrary library({folder / "../lib" / file, folder / BURNISH_BIN_TO_LIB / file, file},
                              "the built-in bundles are in libburnish_ops");
  decltype(&burnish_ops_bundle) find = library["burnish_ops_bundle"];
  const void* data = nullptr;
  std::size_t bytes = 0;
  auto error = BURNISH_INIT(burnish_error);
  if (find(name.c_str(), &data, &bytes, &error) != BURNISH_OK) throw InputError(error.message);
  return {static_cast<const char*>(data), bytes};
}

}  // namespace burnish::builtin
