#include <algorithm>

#include "bundle/digests.hpp"
#include "bundle/manifest/fields.hpp"
#include "bundle/manifest/manifest.hpp"
#include "core/format.hpp"
#include "runtime/fitness.hpp"

namespace burnish::bundle {
namespace {

// More digits would be noise.
Json to_four_digits(double number) {
  const Json rounded = Json::parse(formatted("{:.4g}", number));
  return number >= 1e4 ? json_count(rounded.get<double>()) : rounded;
}

Json microseconds_of(const runtime::Timing& timing) {
  Json times = Json::array();
  for (const double seconds : timing.seconds) times.push_back(to_four_digits(1e6 * seconds));
  return times;
}

Json signatures_of(const Program& program) {
  Json signatures = Json::array();
  for (const ProgramStage& stage : program.stages) {
    Json& signature = signatures.emplace_back(Json::array());
    for (const ParameterType& type :
         program.binaries[stage.binary]->entries[stage.entry].signature) {
      signature.push_back(text_of_parameter(type));
    }
  }
  return signatures;
}

Json json_of_nominee(const Nominee& nominee, const runtime::BundledEntry& entry) {
  std::vector<std::string> limits;
  limits.reserve(nominee.limits.size());
  for (const auto& [condition, why] : nominee.limits) limits.push_back(condition);
  Json json{{"kernel", entry.kernel},
            {"parameters", json_of(entry.program.parameters)},
            {"compiled_at", nominee.home},
            {"offered_for", nominee.domain.text()},
            {"only_where_timed", nominee.restriction.has_value()},
            {"limits", limits},
            {"alignment", entry.alignment},
            {"units", json_count(entry.rates.units)},
            {"needs_all_threads", entry.needs_all_threads},
            {"needs", runtime::needs_of(entry)},
            {"times_us", microseconds_of(entry.launch)},
            {"once_us", entry.once ? microseconds_of(*entry.once) : Json::array()}};
  if (nominee.configuration.kernel->backend == Backend::opencl) {
    json["signatures"] = signatures_of(entry.program);
  }
  return json;
}

// What holds only plain values stays on one line, so that a change shows as few.
void lay_out_lines(const Json& json, const std::string& indent, std::string& text) {
  bool is_flat = true;
  for (const Json& item : json) is_flat = is_flat && !item.is_structured();
  if (is_flat) {
    text += dump(json);
    return;
  }
  const std::string inner = indent + "  ";
  const char* separator = json.is_object() ? "{\n" : "[\n";
  for (const auto& [key, value] : json.items()) {
    text += std::exchange(separator, ",\n") + inner;
    if (json.is_object()) text += dump(key) + ": ";
    lay_out_lines(value, inner, text);
  }
  text += "\n" + indent + (json.is_object() ? "}" : "]");
}

}  // namespace

Json manifest_part(const runtime::BundledTarget& target, std::span<const Site> sites,
                   std::span<Nominee* const> chosen) {
  Json json{{"device", json_of_device(target.device)},
            {"sources_digest", digest_of_sources(sites, chosen)},
            {"verified", target.is_verified},
            {"time_error", to_four_digits(target.error.time)},
            {"pick_loss", to_four_digits(target.error.pick)},
            {"dimensions", names_of(sites.front().problem.shape)},
            {"tuned_shapes", Json::array()},
            {"other_shapes", Json::array()}};
  for (const Site& site : sites) {
    Json& row = json[site.is_tuned ? "tuned_shapes" : "other_shapes"].emplace_back(Json::array());
    for (const auto& [name, value] : site.problem.shape) row.push_back(json_of(value));
  }
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    json["entries"].push_back(json_of_nominee(*chosen[at], target.entries[at]));
  }
  return json;
}

std::string manifest_text(const Recipe& recipe, const Json& parts) {
  std::string text;
  lay_out_lines({{"format", manifest_format},
                 {"version", manifest_version},
                 {"recipe", recipe.id},
                 {"targets", parts}},
                "", text);
  return text + "\n";
}

}  // namespace burnish::bundle
