// Checks and times nominees at sites, taking turns. The store keeps the result, so that the same
// store gives the same bundle.
#pragma once

#include "bundle/nominee.hpp"
#include "tune/workshop.hpp"

namespace burnish::bundle {

class Surveyor {
 public:
  // Borrows the workshop and the store. With `remeasures`, what earlier runs kept is replaced.
  Surveyor(Workshop& workshop, Store& store, std::optional<Seconds> timeout, bool remeasures)
      : workshop_(&workshop), store_(&store), timeout_(timeout), remeasures_(remeasures) {}

  // Notes a time or a failure in each nominee, for each of the sites from `first` on that it suits.
  void survey(std::span<const Site> sites, std::size_t first, std::span<Nominee* const> nominees,
              const std::function<void(const std::string&)>& on_progress);

  // The first that was seen for this device, since some report a clock that drifts.
  std::int64_t nominal_clock_hz(const DeviceInfo& device);

  bool was_disturbed() const { return was_disturbed_; }  // In every pass, at some site.

 private:
  struct Heat;

  Digest digest_of(const Heat& heat);
  void run_pass(Heat& heat);
  void hand_out(const Heat& heat);

  Workshop* workshop_;
  Store* store_;
  std::optional<Seconds> timeout_;
  bool remeasures_;
  std::set<Digest> measured_;  // In this run.
  bool was_disturbed_ = false;
};

}  // namespace burnish::bundle
