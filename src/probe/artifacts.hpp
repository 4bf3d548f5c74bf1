// Arrays and pictures for a person to look at.
#pragma once

#include "probe/evidence.hpp"

namespace burnish::probe {

constexpr std::string_view array_encoding = "npy 1.0, little-endian, row-major; bf16 as f32";
constexpr std::string_view map_encoding = "png, 8-bit RGB";

struct DumpedOutput {
  PlannedBuffer buffer{};  // Laid out as in the dump.
  Tolerance tolerance{};
};
std::vector<DumpedOutput> dumped_outputs_of(const Workload& workload, const Baseline& baseline);

// As many as the evidence's bounds allow, the smallest first. Records them there.
void write_artifacts(std::span<const DumpedOutput> outputs, const Path& dump_folder,
                     const Path& folder, Evidence& evidence);

}  // namespace burnish::probe
