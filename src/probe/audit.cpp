#include <algorithm>

#include "builtin/builtin.hpp"
#include "core/format.hpp"
#include "probe/evidence_json.hpp"
#include "probe/sources.hpp"

namespace burnish::probe {
namespace {

constexpr std::size_t most_items = 100'000;

Ruling ruling_in(const JsonField& item) {
  const JsonField field = item.at("verdict");
  const auto found = std::ranges::find(ruling_names(), field.string());
  if (found == ruling_names().end()) {
    field.fail(unknown_name("verdict", printable(field.string(), 40), ruling_names()));
  }
  return static_cast<Ruling>(found - ruling_names().begin());
}

void require_evidence(const JsonField& evidence) {
  if (evidence.string_of("schema", "") != evidence_schema) {
    evidence.fail("is not a probe's evidence");
  }
  const JsonField version = evidence.at("version");
  if (version.number() != evidence_version) {
    version.fail(formatted("is {}, and this version of Burnish reads {}", version.number(),
                           evidence_version));
  }
}

void compare(const JsonField& record, const Path& file, std::vector<std::string>& problems) {
  const std::string label =
      printable(file.lexically_proximate(std::filesystem::current_path()).string(), 300);
  if (!is_readable_file(file)) {
    problems.push_back(label + " is missing");
    return;
  }
  const FileRecord today = record_of(file, "", "");
  if (static_cast<double>(today.bytes) != record.at("bytes").number() ||
      today.sha256 != record.at("sha256").string()) {
    problems.push_back(label + " has changed");
  }
}

}  // namespace

Audit audit(const Path& file, const std::optional<Path>& recipe,
            const std::optional<Path>& artifact_folder) {
  const JsonField evidence = JsonField::read(file);
  require_evidence(evidence);
  Audit result{.ruling = ruling_in(evidence)};
  if (signature_of(evidence) != evidence.at("signature").string()) {
    result.problems.emplace_back("the signature does not match what the evidence says was run");
  }
  if (checksum_of(evidence) != evidence.at("checksum").string()) {
    result.problems.emplace_back("it has been edited");
  }

  const Path recipe_file =
      builtin::recipe_file_for(recipe.value_or(evidence.at("recipe").at("path").string()));
  if (!is_readable_file(recipe_file)) {
    throw InputError({.file = printable(recipe_file.string(), 300)},
                     "no such recipe here; name it, as in `burnish probe RECIPE --check FILE`");
  }
  for (const JsonField& header : evidence.at("absent_headers").items(most_items)) {
    if (is_readable_file(file_named(header.string(), recipe_file))) {
      result.problems.push_back(printable(header.string(), 300) +
                                " is new, and may hide another header");
    }
  }
  for (const JsonField& source : evidence.at("sources").items(most_items)) {
    const bool is_recipe = source.at("role").string() == "recipe";
    compare(source,
            is_recipe ? absolute(recipe_file) : file_named(source.at("path").string(), recipe_file),
            result.problems);
    ++result.sources;
  }
  const Path folder = absolute(artifact_folder.value_or(absolute(file).parent_path()));
  for (const JsonField& artifact : evidence.at("artifacts").items(most_items)) {
    const Path name = artifact.at("path").string();
    if (name != name.filename()) artifact.fail("an artifact's path is a plain name");
    compare(artifact, folder / name, result.problems);
    ++result.artifacts;
  }
  return result;
}

}  // namespace burnish::probe
