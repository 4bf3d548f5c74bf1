// A manifest is text that holds what was chosen, checked and measured for a bundle, and no code.
// docs/manifests.md gives its format.
#pragma once

#include "bundle/nominee.hpp"
#include "recipe/json.hpp"
#include "runtime/contents.hpp"

namespace burnish::bundle {

constexpr std::string_view manifest_format = "burnish manifest";
constexpr int manifest_version = 1;

// The member of "targets" for one that was made from those sites and nominees.
Json manifest_part(const runtime::BundledTarget& target, std::span<const Site> sites,
                   std::span<Nominee* const> chosen);
std::string manifest_text(const Recipe& recipe, const Json& parts);

struct ManifestEntry {
  Location where{};
  Nominee nominee{};
  std::vector<std::string> needs{};  // Of its code, as it was compiled then.
  // Of each stage, for OpenCL, where only a driver could tell.
  std::vector<std::vector<ParameterType>> signatures{};
};

struct ManifestTarget {
  Location where{};  // The file.
  DeviceInfo device{};
  std::string sources_digest{};
  bool is_verified = true;
  runtime::ModelError error{};
  std::vector<Site> sites{};
  std::vector<ManifestEntry> entries{};
};

// Of a file, or of each .json file in a folder. They refer to `recipe`. Throws an InputError if one
// is damaged, or names what the recipe does not have.
std::vector<ManifestTarget> read_manifests(const Path& path, const Recipe& recipe);

}  // namespace burnish::bundle
