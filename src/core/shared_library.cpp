#include "core/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "core/error.hpp"
#include "core/format.hpp"

namespace burnish {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, const std::string& advice) {
  std::string first_error;
  for (const std::string& name : names) {
    handle_ = ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (first_error.empty()) first_error = ::dlerror();
  }
  throw SystemError(formatted("{} ({})", advice, first_error));
}

SharedLibrary::Symbol SharedLibrary::operator[](const char* name) const {
  void* address = ::dlsym(handle_, name);
  if (address == nullptr) {
    throw SystemError(formatted("{} is too old: it lacks {}", path().string(), name));
  }
  return {address};
}

Path SharedLibrary::path() const {
  link_map* map = nullptr;
  if (::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return {};
  return std::filesystem::weakly_canonical(map->l_name);
}

}  // namespace burnish
