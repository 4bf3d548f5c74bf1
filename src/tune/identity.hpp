// Says what problem a run is about: to the store, and to the user.
#pragma once

#include "store/store.hpp"
#include "tune/oracle.hpp"

namespace burnish {

// Its digest covers all that every trial depends on. What one trial depends on is in its own.
ProblemRecord identify(const Problem& problem, const Workload& workload, const Oracle& oracle,
                       const Toolchain& toolchain, CacheState cache);

// Changes when there may be something new to find.
Digest identify_search(const Space& space, Drafter& drafter, const std::string& strategy);

std::vector<std::string> opening_notes(const Problem& problem, const Space& space, Drafter& drafter,
                                       const Oracle& oracle, std::size_t reused);

}  // namespace burnish
