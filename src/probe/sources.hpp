// The user's files behind a probe: to mutate, and to record.
#pragma once

#include "compile/drafter.hpp"
#include "probe/evidence.hpp"

namespace burnish::probe {

// Those that a draft compiles. Lines end in "\n" alone, and there is no byte-order mark.
std::vector<SourceEdit> read_sources(const Draft& draft);

// As evidence names it: from the recipe's folder.
std::string relative_name(const Path& file, const Path& recipe);
Path file_named(const std::string& name, const Path& recipe);

std::string sha256_of(std::string_view bytes);
FileRecord record_of(const Path& file, std::string name, std::string role);

// The recipe, its data files, and all the code on the shelf.
void record_sources(const SourceShelf& shelf, Evidence& evidence);

// Throws an InputError if writing the file would destroy one of those.
void require_no_source(const Path& file, const Evidence& evidence);

}  // namespace burnish::probe
