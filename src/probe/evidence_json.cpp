#include "probe/evidence_json.hpp"

#include <cmath>

#include "core/format.hpp"
#include "core/overloaded.hpp"
#include "probe/artifacts.hpp"
#include "probe/sources.hpp"
#include "recipe/json.hpp"

namespace burnish::probe {
namespace {

// JSON has no NaN or infinity.
Json number(double value) {
  if (std::isnan(value)) return "nan";
  return std::isfinite(value) ? Json(value) : Json(formatted("{}", value));
}

Json describe(const Reading& reading) {
  return std::visit(
      Overloaded{[](std::monostate) { return Json(); }, [](double value) { return number(value); },
                 [](const std::string& text) { return Json(text); }},
      reading);
}

template <class Item>
Json list_of(const std::vector<Item>& items, Json (*describe_one)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe_one(item));
  return list;
}

Json describe(const ElementReport& element) {
  return {{"position", element.position},
          {"expected", number(element.expected)},
          {"observed", number(element.observed)},
          {"error", number(element.error())},
          {"allowed", number(element.allowed)}};
}

Json describe(const OutputReport& output) {
  return {{"name", output.name},
          {"elements", output.elements},
          {"wrong_elements", output.wrong_elements},
          {"worst", describe(output.worst)},
          {"samples", list_of(output.first_wrong, describe)}};
}

Json describe(const Pass& pass) {
  return {{"name", pass.name},
          {"verdict", name_of(pass.ruling)},
          {"completed", pass.completed},
          {"code", pass.code},
          {"message", pass.message},
          {"expected", describe(pass.expected)},
          {"observed", describe(pass.observed)},
          {"error", describe(pass.error)},
          {"outputs", list_of(pass.outputs, describe)}};
}

Json describe(const Control& control) {
  return {{"name", control.name},
          {"kind", control.kind},
          {"verdict", name_of(control.ruling)},
          {"code", control.code},
          {"message", control.message}};
}

Json describe(const FileRecord& file) {
  return {{"path", file.path}, {"role", file.role}, {"bytes", file.bytes}, {"sha256", file.sha256}};
}

Json describe(const Mutant& mutant) {
  return {{"id", mutant.id},         {"file", mutant.file},   {"line", mutant.line},
          {"before", mutant.before}, {"after", mutant.after}, {"fate", name_of(mutant.fate)},
          {"code", mutant.code}};
}

Json describe(const MutantReport& report) {
  using enum Mutant::Fate;
  Json json{{"generated", report.generated}};
  for (const Mutant::Fate fate : {caught, survived, same_code, invalid}) {
    json[name_of(fate)] = report.count(fate);
  }
  json["share_caught"] = or_null(report.share_caught());
  json["list"] = list_of(report.mutants, describe);
  return json;
}

Json describe(const ShapeReport& shapes) {
  Json json{{"tried", Json::array()}, {"skipped", shapes.skipped}, {"held", Json::object()}};
  for (const std::vector<NamedValue>& shape : shapes.tried) json["tried"].push_back(json_of(shape));
  for (const auto& [name, why] : shapes.held) json["held"][name] = why;
  return json;
}

Json describe(const Adapter& adapter) {
  const DeviceInfo& device = adapter.device;
  return {{"id", device.id.text()},
          {"name", device.name},
          {"class", adapter.is_hardware() ? "hardware" : "software"},
          {"architecture", device.architecture},
          {"driver", device.driver},
          {"compiler", adapter.compiler}};
}

Json describe(const Failure& failure) {
  return {{"code", failure.code},
          {"message", failure.message},
          {"dimensions", json_of(failure.dimensions)},
          {"seed", failure.seed},
          {"reproduce", failure.reproduce}};
}

Json describe(const Ticks& clock) { return {{"steps", clock.steps}, {"dt", number(clock.dt)}}; }

template <class Item>
Json describe_if_any(const std::optional<Item>& item) {
  return item ? describe(*item) : Json();
}

void add_buffers(const Evidence& evidence, Json& json) {
  json["inputs"] = Json::array();
  json["outputs"] = Json::array();
  json["tolerance"] = Json::object();
  for (std::size_t at = 0; at < evidence.buffers.size(); ++at) {
    const PlannedBuffer& buffer = evidence.buffers[at];
    const Json format{{"name", buffer.name},
                      {"type", burnish::name_of(buffer.type)},
                      {"shape", buffer.layout.shape},
                      {"strides", buffer.layout.strides}};
    if (buffer.is_input()) json["inputs"].push_back(format);
    if (!buffer.is_output()) continue;
    json["outputs"].push_back(format);
    if (evidence.expectations.empty()) continue;
    const Tolerance& tolerance = evidence.expectations[at].tolerance;
    json["tolerance"][buffer.name] = {{"absolute", tolerance.absolute},
                                      {"relative", tolerance.relative},
                                      {"derived", tolerance.is_derived}};
  }
}

}  // namespace

std::string signature_of(const JsonField& evidence) {
  std::string definition = evidence.at("recipe").at("id").canonical() + "\n";
  for (const char* key : {"schema", "version", "sources", "adapter", "policy", "kernel",
                          "parameters", "dimensions", "scalars", "seed", "seeds", "clock", "inputs",
                          "outputs", "tolerance", "artifact_encoding", "bounds"}) {
    const auto member = evidence.find(key);
    definition += (member ? member->canonical() : "null") + "\n";
  }
  for (const JsonField& control : evidence.at("controls").items(SIZE_MAX)) {
    definition += control.at("name").canonical() + "\n";
  }
  return sha256_of(definition);
}

std::string checksum_of(const JsonField& evidence) {
  std::map<std::string, std::string> members;
  for (const auto& [key, member] : evidence.entries(SIZE_MAX)) members[key] = member.canonical();
  members.erase("checksum");
  std::string text;
  for (const auto& [key, member] : members) text += formatted("{}:{}\n", key, member);
  return sha256_of(text);
}

std::string to_json(const Evidence& evidence) {
  const ProbeBounds& bounds = evidence.bounds;
  Json json{{"schema", evidence_schema},
            {"version", evidence_version},
            {"verdict", name_of(evidence.ruling())},
            {"signature", ""},
            {"recipe", {{"id", evidence.recipe->id}, {"path", evidence.recipe->argument()}}},
            {"sources", list_of(evidence.sources, describe)},
            {"absent_headers", evidence.absent_headers},
            {"adapter", describe_if_any(evidence.adapter)},
            {"policy", adapter_policy_names()[static_cast<std::size_t>(evidence.policy)]},
            {"kernel", evidence.adapter ? Json(evidence.kernel) : Json()},
            {"parameters", json_of(evidence.parameters)},
            {"origin", evidence.adapter ? Json(burnish::name_of(evidence.origin)) : Json()},
            {"dimensions", json_of(evidence.dimensions)},
            {"scalars", json_of(evidence.scalars)},
            {"seed", evidence.seed},
            {"seeds", evidence.seeds},
            {"clock", describe_if_any(evidence.clock)}};
  add_buffers(evidence, json);
  json["artifact_encoding"] = {{"arrays", array_encoding}, {"error_maps", map_encoding}};
  json["bounds"] = {{"samples", bounds.samples},
                    {"shapes", bounds.shapes},
                    {"mutants", bounds.mutants},
                    {"artifacts", bounds.artifacts},
                    {"artifact_bytes", bounds.artifact_bytes}};
  json["passes"] = list_of(evidence.passes, describe);
  json["controls"] = list_of(evidence.controls, describe);
  json["bit_identical"] = or_null(evidence.is_bit_identical);
  json["shapes"] = describe(evidence.shapes);
  json["mutants"] = describe_if_any(evidence.mutants);
  json["failure"] = describe_if_any(evidence.failure);
  json["artifacts"] = list_of(evidence.artifacts, describe);
  json["omitted_artifacts"] = evidence.omitted_artifacts;
  json["signature"] = signature_of(JsonField::parse(dump(json), "the evidence"));
  json["checksum"] = checksum_of(JsonField::parse(dump(json), "the evidence"));
  return dump(json, 1);
}

}  // namespace burnish::probe
