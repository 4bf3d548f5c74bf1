// The OpenMP runtime that a kernel's compiler linked it with. We link none ourselves.
#pragma once

namespace burnish {

class OpenMpRuntime {
 public:
  // Of a library from dlopen; null if it uses none. The runtime then stays loaded, since its
  // threads outlive any kernel.
  static const OpenMpRuntime* behind(void* library);

  // Ends their threads, with whatever rounding mode or affinity those were given, and restores the
  // settings that a kernel can change.
  static void reset_all();

  explicit OpenMpRuntime(void* library);
  void set_threads(int count) const { set_threads_(count); }

 private:
  void reset() const;

  void* library_;
  void (*set_threads_)(int);
  int schedule_ = 0;
  int chunk_ = 0;
  int is_dynamic_;
  int active_levels_;
};

}  // namespace burnish
