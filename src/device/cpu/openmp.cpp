#include "device/cpu/openmp.hpp"

#include <dlfcn.h>

#include <map>
#include <mutex>

namespace burnish {
namespace {

template <class Signature>
Signature* find(void* library, const char* name) {
  return reinterpret_cast<Signature*>(::dlsym(library, name));
}

std::map<void*, OpenMpRuntime>& runtimes() {
  static std::map<void*, OpenMpRuntime> by_handle;
  return by_handle;
}

}  // namespace

const OpenMpRuntime* OpenMpRuntime::behind(void* library) {
  const void* sign = ::dlsym(library, "omp_pause_resource_all");  // From OpenMP 5.
  Dl_info file{};
  if (sign == nullptr || ::dladdr(sign, &file) == 0) return nullptr;
  void* runtime = ::dlopen(file.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
  static std::mutex mutex;  // An application may prepare stages on any thread.
  const std::scoped_lock lock(mutex);
  return &runtimes().try_emplace(runtime, runtime).first->second;
}

void OpenMpRuntime::reset_all() {
  for (const auto& [handle, runtime] : runtimes()) runtime.reset();
}

OpenMpRuntime::OpenMpRuntime(void* library)
    : library_(library),
      set_threads_(find<void(int)>(library, "omp_set_num_threads")),
      get_threads_(find<int()>(library, "omp_get_max_threads")),
      get_dynamic_(find<int()>(library, "omp_get_dynamic")),
      get_thread_limit_(find<int()>(library, "omp_get_thread_limit")),
      get_active_level_(find<int()>(library, "omp_get_active_level")),
      get_max_active_levels_(find<int()>(library, "omp_get_max_active_levels")),
      is_dynamic_(get_dynamic_()),
      active_levels_(get_max_active_levels_()) {
  find<void(int*, int*)>(library, "omp_get_schedule")(&schedule_, &chunk_);
}

// Inside another region, the limit is shared with threads that we cannot count.
bool OpenMpRuntime::is_sure_to_give(int threads) const {
  return threads == 1 || (get_dynamic_() == 0 && get_thread_limit_() >= threads &&
                          get_active_level_() == 0 && get_max_active_levels_() > 0);
}

void OpenMpRuntime::reset() const {
  constexpr int pause_hard = 2;
  find<int(int)>(library_, "omp_pause_resource_all")(pause_hard);
  find<void(int, int)>(library_, "omp_set_schedule")(schedule_, chunk_);
  find<void(int)>(library_, "omp_set_dynamic")(is_dynamic_);
  find<void(int)>(library_, "omp_set_max_active_levels")(active_levels_);
}

}  // namespace burnish
