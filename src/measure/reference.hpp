// Establishes the right answers: runs the reference on a fixture's inputs, and fills in the rest.
#pragma once

#include "measure/candidate.hpp"

namespace burnish {

struct Reference {
  std::string label{};  // "the reference", or what stands in for one.
  Location where{};
  DeviceInfo device{};
  Candidate candidate{};
  Deadlines deadlines{};
};

// `device` is the reference's, if there is one. Throws an InputError if that misbehaves.
Baseline establish_baseline(const Workload& workload, const Fixture& fixture,
                            const std::optional<Reference>& reference, Device* device,
                            const Pulse& pulse);

}  // namespace burnish
