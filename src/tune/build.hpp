// A configuration on its way through the compilers.
#pragma once

#include "compile/drafter.hpp"
#include "worker/compile_pool.hpp"

namespace burnish {

class Build {
 public:
  // Submits the draft's units, unless the device could not launch it anyway.
  Build(std::string kernel, Draft draft, CompilePool& compilers);

  bool is_ready() const;
  void wait(Supervisor& supervisor) const {  // Until it is ready.
    while (!is_ready()) supervisor.wait();
  }

  // Once it is ready: the trial so far, which has failed unless there is a candidate to run.
  struct Result {
    Trial trial;
    std::optional<Candidate> candidate{};
  };
  Result finish(const PerInputSet<Scope>& scopes, const DeviceInfo& device) const;

  Program program() const;  // Once it is ready. A binary that did not compile is null.
  std::optional<std::string> compile_error() const;  // The first, once it is ready.

 private:
  std::string kernel_;
  Draft draft_;
  std::vector<std::shared_ptr<const CompileJob>> jobs_;
};

// What the two sets of inputs look like to expressions.
PerInputSet<Scope> scopes_of(const Problem& problem, const Workload& workload,
                             const DeviceInfo& device);

}  // namespace burnish
