#include <algorithm>
#include <bit>

#include "bundle/manifest/fields.hpp"
#include "bundle/manifest/manifest.hpp"
#include "core/format.hpp"
#include "plan/resolve.hpp"

namespace burnish::bundle {
namespace {

constexpr std::size_t most_listed_shapes = 4096;
constexpr std::size_t most_listed_entries = 4096;

Site site_in(const JsonField& row, std::span<const std::string> names, const Recipe& recipe,
             const DeviceInfo& device) {
  const std::vector<JsonField> values = row.items(names.size());
  if (values.size() != names.size()) row.fail("needs a value for each of 'dimensions'");
  Site site;
  for (std::size_t at = 0; at < names.size(); ++at) {
    site.selection.dimensions.push_back({.name = names[at], .text = values[at].literal().text()});
  }
  try {
    site.problem = make_problem(recipe, site.selection, device);
  } catch (const InputError& error) {
    row.fail(replaced(replaced(error.what(), "--dim: ", ""), "--dim ", ""));
  }
  return site;
}

// Its values need not be among the recipe's, since `--set` may have pinned others.
Configuration configuration_in(const JsonField& entry, const Problem& problem) {
  const JsonField name = entry.at("kernel");
  const std::vector<std::string> known = names_of(problem.kernels);
  if (std::ranges::count(known, name.string()) == 0) {
    name.fail(unknown_name("kernel", name.string(), known));
  }
  const Kernel& kernel = *std::ranges::find(problem.recipe->kernels, name.string(), &Kernel::name);
  const JsonField given = entry.at("parameters");
  for (const auto& [key, value] : given.entries(max_recipe_items)) {
    if (std::ranges::count(kernel.parameters, key, &Parameter::name) > 0) continue;
    value.fail(unknown_name("parameter", key, names_of(kernel.parameters)));
  }
  Configuration configuration{.kernel = &kernel};
  for (const Parameter& each : kernel.parameters) {
    configuration.parameters.push_back({.name = each.name, .value = given.at(each.name).literal()});
  }
  return configuration;
}

Expression condition_in(const JsonField& field, const Configuration& configuration,
                        const Problem& home) {
  const Expression condition(field.string(), field.where());
  std::vector<std::string> known = names_of(configuration.parameters);
  for (const auto& values : {home.shape, device_values(home.device)}) {
    for (const NamedValue& each : values) known.push_back(each.name);
  }
  condition.require_known(known);
  return condition;
}

std::vector<Seconds> times_in(const JsonField& field, std::size_t count) {
  constexpr double shortest = 1e-3;
  constexpr double longest = 1e12;
  std::vector<Seconds> times;
  for (const JsonField& item : field.items(count)) {
    if (item.number() != 0 && (item.number() < shortest || item.number() > longest)) {
      item.fail(formatted("must be 0, or {} to {} microseconds", shortest, longest));
    }
    times.emplace_back(item.number() / 1e6);
  }
  if (times.size() != count) field.fail("needs a time for each shape");
  return times;
}

void read_times(const JsonField& entry, std::size_t count, Nominee& nominee) {
  const std::vector<Seconds> launch = times_in(entry.at("times_us"), count);
  const JsonField listed_once = entry.at("once_us");
  const std::vector<Seconds> once =
      listed_once.items(count).empty() ? std::vector<Seconds>(count) : times_in(listed_once, count);
  const std::int64_t units = integer_in(entry.at("units"), 1, INT32_MAX);
  for (std::size_t site = 0; site < count; ++site) {
    if (launch[site] == Seconds(0)) continue;
    nominee.times[site] = {.launch = launch[site], .once = once[site], .threads = units};
  }
  if (nominee.times.empty()) entry.at("times_us").fail("needs a time above zero");
}

ManifestEntry entry_in(const JsonField& field, std::span<const Site> sites) {
  ManifestEntry entry{.where = field.where(), .needs = strings_in(field.at("needs"))};
  Nominee& nominee = entry.nominee;
  nominee.home =
      static_cast<std::size_t>(integer_in(field.at("compiled_at"), 0, std::ssize(sites) - 1));
  const Problem& home = sites[nominee.home].problem;
  nominee.configuration = configuration_in(field, home);
  nominee.domain = condition_in(field.at("offered_for"), nominee.configuration, home);
  if (!nominee.domain.holds(home.scope())) {
    field.at("compiled_at").fail("is a shape that the entry is not offered for");
  }
  if (boolean_in(field.at("only_where_timed"))) nominee.restriction.emplace();
  for (const JsonField& limit : field.at("limits").items(max_recipe_items)) {
    nominee.limits.try_emplace(condition_in(limit, nominee.configuration, home).text());
  }
  nominee.alignment = static_cast<std::size_t>(integer_in(field.at("alignment"), 1, 1 << 20));
  if (!std::has_single_bit(nominee.alignment)) field.at("alignment").fail("must be a power of two");
  nominee.needs_all_threads = boolean_in(field.at("needs_all_threads"));
  read_times(field, sites.size(), nominee);
  if (home.device.id.backend != Backend::opencl) return entry;
  for (const JsonField& listed : field.at("signatures").items(max_recipe_items)) {
    std::vector<ParameterType>& signature = entry.signatures.emplace_back();
    for (const JsonField& type : listed.items(max_recipe_items)) {
      signature.push_back(parameter_in(type));
    }
  }
  return entry;
}

ManifestTarget target_in(const JsonField& field, const Path& file, const Recipe& recipe) {
  ManifestTarget target;
  target.where = {.file = file.string()};
  target.device = device_in(field.at("device"));
  target.sources_digest = field.at("sources_digest").string();
  target.is_verified = boolean_in(field.at("verified"));
  target.error = {.time = field.at("time_error").number(), .pick = field.at("pick_loss").number()};
  const std::vector<std::string> names = strings_in(field.at("dimensions"));
  if (std::set(names.begin(), names.end()).size() < names.size()) {
    field.at("dimensions").fail("has a name twice");
  }
  for (const bool is_tuned : {true, false}) {
    const JsonField rows = field.at(is_tuned ? "tuned_shapes" : "other_shapes");
    for (const JsonField& row : rows.items(most_listed_shapes)) {
      target.sites.emplace_back(site_in(row, names, recipe, target.device)).is_tuned = is_tuned;
    }
    if (target.sites.empty()) rows.fail("needs a shape");
  }
  for (const JsonField& entry : field.at("entries").items(most_listed_entries)) {
    target.entries.push_back(entry_in(entry, target.sites));
  }
  if (target.entries.empty()) field.at("entries").fail("needs an entry");
  return target;
}

std::set<Path> manifest_files(const Path& path) {
  std::error_code error;
  if (!is_directory(path, error)) return {path};
  std::set<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == ".json" && !is_hidden) files.insert(entry.path());
  }
  return files;
}

}  // namespace

std::vector<ManifestTarget> read_manifests(const Path& path, const Recipe& recipe) {
  std::vector<ManifestTarget> targets;
  for (const Path& file : manifest_files(path)) {
    const JsonField root = JsonField::read(file);
    if (root.string_of("format", "") != manifest_format) {
      root.fail("is not a manifest; `bundle --manifest FILE` writes one");
    }
    if (const JsonField version = root.at("version"); version.number() != manifest_version) {
      version.fail(formatted("is {}, and this version of Burnish reads {}", version.number(),
                             manifest_version));
    }
    if (const JsonField id = root.at("recipe"); id.string() != recipe.id) {
      id.fail(formatted("is '{}', and the recipe is '{}'", printable(id.string(), 100), recipe.id));
    }
    for (const JsonField& target : root.at("targets").items(max_recipe_items)) {
      targets.push_back(target_in(target, file, recipe));
    }
  }
  return targets;
}

}  // namespace burnish::bundle
