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

  // Whether a parallel region of the calling thread is sure to get so many.
  bool is_sure_to_give(int threads) const;

  // Sets the calling thread's count, and gives it back: it may be an application's.
  class Threads {
   public:
    Threads(const OpenMpRuntime* runtime, int count) : runtime_(runtime) {
      if (runtime_ == nullptr) return;
      before_ = runtime_->get_threads_();
      runtime_->set_threads_(count);
    }
    Threads(const Threads&) = delete;
    Threads& operator=(const Threads&) = delete;
    ~Threads() {
      if (runtime_ != nullptr) runtime_->set_threads_(before_);
    }

   private:
    const OpenMpRuntime* runtime_;
    int before_ = 0;
  };

 private:
  void reset() const;

  void* library_;
  void (*set_threads_)(int);
  int (*get_threads_)();
  int (*get_dynamic_)();
  int (*get_thread_limit_)();
  int (*get_active_level_)();
  int (*get_max_active_levels_)();
  int schedule_ = 0;
  int chunk_ = 0;
  int is_dynamic_;
  int active_levels_;
};

}  // namespace burnish
