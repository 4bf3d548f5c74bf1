// Runs a Plan. Everything that runs a kernel goes through here, so what is checked is what is
// timed.
#pragma once

#include "plan/plan.hpp"

namespace burnish {

// Borrows the device, the modules and the memory. Throws DeviceError.
class Executor {
 public:
  Executor(Device& device, const Plan& plan, std::span<const std::unique_ptr<Module>> modules,
           std::span<const Span> buffers);

  bool has_preparation() const { return !prepare_.empty(); }
  void prepare() { run(prepare_); }
  void launch() { run(launch_); }

  // Of a step of the plan's `launch` that is a LaunchStep.
  Call& call_at(std::size_t step) const { return *calls_[prepare_.size() + step]; }

  // The most that any one launch uses, dynamic shared memory included.
  const Resources& resources() const { return resources_; }

 private:
  using Action = std::function<void()>;
  static void run(const std::vector<Action>& actions) {
    for (const Action& action : actions) action();
  }

  std::vector<std::unique_ptr<Call>> calls_;  // For each step; null if it is no launch.
  std::vector<Action> prepare_;
  std::vector<Action> launch_;
  Resources resources_;
};

}  // namespace burnish
