// Fills a fixture with the workload's inputs, the same for the same seed.
#pragma once

#include "measure/fixture.hpp"

namespace burnish {

void generate_inputs(const Workload& workload, const Fixture& fixture);

}  // namespace burnish
