// Fills a fixture with the workload's inputs, the same for the same seed.
#pragma once

#include "measure/fixture.hpp"

namespace burnish {

void generate_inputs(const Workload& workload, const Fixture& fixture);

// For a buffer that has one.
void write_known_answer(const Workload& workload, const WorkloadBuffer& buffer,
                        std::span<std::byte> contents);

}  // namespace burnish
