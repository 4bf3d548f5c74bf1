// Evidence as it is saved, and what is made from that form.
#pragma once

#include <iosfwd>

#include "probe/evidence.hpp"
#include "recipe/json_field.hpp"

namespace burnish::probe {

constexpr std::string_view evidence_schema = "burnish.probe.evidence";
constexpr int evidence_version = 1;

std::string to_json(const Evidence& evidence);

// The SHA-256 of the members that define the run, however the JSON is laid out.
std::string signature_of(const JsonField& evidence);
// The same of every member but its own.
std::string checksum_of(const JsonField& evidence);

void write_junit(std::ostream& out, const JsonField& evidence);

struct Audit {
  Ruling ruling = Ruling::pass;  // As recorded.
  std::vector<std::string> problems{};
  std::size_t sources = 0;
  std::size_t artifacts = 0;
};

// Checks saved evidence against itself, its artifacts and today's sources. By default, artifacts
// are beside it and the recipe is where it says. Throws an InputError if the file is not evidence.
Audit audit(const Path& file, const std::optional<Path>& recipe,
            const std::optional<Path>& artifact_folder);

}  // namespace burnish::probe
