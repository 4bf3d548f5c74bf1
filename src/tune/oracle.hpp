// Where a problem's right answers come from: the reference, files, or a stand-in.
#pragma once

#include "tune/build.hpp"
#include "tune/workshop.hpp"

namespace burnish {

// "tiled BLOCK=32 ROWS=4"
std::string label_of(const std::string& kernel, std::span<const NamedValue> parameters);

class Oracle {
 public:
  // Borrows the first three.
  Oracle(Workshop& workshop, const Problem& problem, const Workload& workload, const Space& space);

  // The configuration that is trusted for want of a reference, if any is.
  const std::optional<std::string>& stand_in() const { return stand_in_; }
  Digest digest() const { return draft_ ? draft_->digest : Digest(); }

  void start_compiling();
  // Fills the workers' fixture. `timeout` is the user's limit on a run, if there is one.
  Baseline establish(std::optional<Seconds> timeout);
  void require_sources_unchanged() const;

 private:
  void adopt_reference(const Kernel& reference);
  void adopt_stand_in(const Space& space);
  void adopt(const Configuration& configuration, const DeviceInfo& device);
  DeviceInfo device_for(const Kernel& kernel);
  Reference finish_reference(std::optional<Seconds> timeout);

  Workshop* workshop_;
  const Problem* problem_;
  const Workload* workload_;
  std::optional<std::string> stand_in_;
  Location where_;
  std::optional<Drafter> drafter_;
  std::optional<Draft> draft_;
  std::optional<Build> build_;
};

}  // namespace burnish
