// Checks and times nominees at a site, taking turns. The store keeps the result, so that the same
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

  // Notes a time or a failure in each of those that suit the site, which is number `number`.
  void survey(const Site& site, std::size_t number, std::span<Nominee* const> nominees);

  // The first that was seen for this device, since some report a clock that drifts.
  std::int64_t nominal_clock_hz(const DeviceInfo& device);

  bool was_often_disturbed() const { return 10 * disturbed_rows_ > rows_; }

 private:
  Digest digest_of_heat(const Site& site, std::span<Nominee* const> entrants);
  std::string run_heat(const Site& site, std::span<Nominee* const> entrants);

  Workshop* workshop_;
  Store* store_;
  std::optional<Seconds> timeout_;
  bool remeasures_;
  std::set<Digest> measured_;  // In this run.
  std::size_t rows_ = 0;
  std::size_t disturbed_rows_ = 0;
};

}  // namespace burnish::bundle
