// Mutation testing: how many small slips in the kernel's source the checks would catch.
#pragma once

#include "probe/evidence.hpp"
#include "probe/gauntlet.hpp"

namespace burnish::probe {

// With `ids`, just those; an unknown one is an InputError. Of more than `most`, an even spread.
MutantReport run_mutants(Gauntlet& gauntlet, std::span<const std::string> ids, std::size_t most,
                         const std::function<void(const std::string&)>& on_progress);

}  // namespace burnish::probe
