// Results as a table: a row for each trial, with its parameters and then what became of it.
#pragma once

#include <iosfwd>

#include "formats/recording.hpp"
#include "formats/results.hpp"

namespace burnish {

Recording read_csv(std::string_view text, const std::string& file);
void write_csv(std::ostream& out, const Results& results);

}  // namespace burnish
