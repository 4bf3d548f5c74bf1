// T4, the format in which auto-tuners publish their results.
#pragma once

#include <iosfwd>

#include "formats/recording.hpp"
#include "formats/results.hpp"

namespace burnish {

Recording read_t4(std::string_view text, const std::string& file);
void write_t4(std::ostream& out, const Results& results,
              const std::string& time_unit = "milliseconds");
bool is_our_t4(const Path& path);

// One of the unit that T4 calls so, in any of the spellings in use.
std::optional<Milliseconds> find_time_unit(const std::string& name);

}  // namespace burnish
