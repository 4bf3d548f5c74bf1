// Reads a recorded run: CSV, T4 or a store, gzipped or not, whatever the file is called.
#pragma once

#include "formats/recording.hpp"
#include "store/query.hpp"

namespace burnish {

// The query picks one of a store's problems. Throws InputError.
Recording read_recording(const Path& path, const ProblemQuery& query = {});

}  // namespace burnish
