// Evaluates a Program for one shape. A mistake in the recipe is an InputError; work that this
// device cannot launch is a DeviceError.
#pragma once

#include "plan/program.hpp"

namespace burnish {

constexpr std::size_t max_plan_steps = 200'000;

// `shape` holds dimensions, choices, scalars and device.*.
Plan resolve(const Program& program, const Scope& shape, const DeviceInfo& device);

// The parts, for those who have no binaries yet.
std::optional<PlannedBuffer> resolve_buffer(const BufferSpec& buffer, const Scope& scope);
Geometry resolve_geometry(const StageSpec& stage, const Scope& scope, const DeviceInfo& device);
void set_clock(Scope& scope, const Clock& clock, std::int64_t step);

}  // namespace burnish
