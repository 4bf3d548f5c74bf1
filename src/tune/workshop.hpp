// The processes behind one command: compilers, and one worker. Drivers load only in those.
#pragma once

#include "worker/compile_pool.hpp"

namespace burnish {

class Workshop {
 public:
  explicit Workshop(const CompileOptions& options = {});

  Supervisor& supervisor() { return supervisor_; }
  CompilePool& compilers() { return compilers_; }

  // A new one, if the last has died or been dismissed.
  Helper& worker();
  bool has_worker() const { return worker_ && worker_->is_alive(); }
  void dismiss_worker() { worker_.reset(); }

  const Inventory& inventory(Backend backend);
  const Toolchain& toolchain(const DeviceInfo& device);

  // Both throw a SystemError that says why there is no such device, or no compiler for it.
  DeviceInfo find_device(DeviceId id);
  DeviceInfo best_device_for(std::span<const Kernel> kernels);

 private:
  Supervisor supervisor_;
  CompilePool compilers_;
  Descriptor fixture_file_;
  std::unique_ptr<Helper> worker_;
  std::map<Backend, Inventory> inventories_;
  std::map<DeviceId, Toolchain> toolchains_;
};

DeviceInfo choose_device(Workshop& workshop, const Recipe& recipe, const Selection& selection);

}  // namespace burnish
