#include "recipe/read_probe_settings.hpp"

#include "core/format.hpp"

namespace burnish {
namespace {

ProbeBounds read_bounds(const Field& table) {
  table.allow_only({"samples", "shapes", "mutants", "artifacts", "artifact_bytes"});
  const auto read = [&](const char* key, std::uint64_t& bound, std::int64_t most) {
    const auto expression = table.expression_of(key);
    if (!expression) return;
    const std::int64_t value = expression->integer(Scope());
    if (value < 0 || value > most) expression->fail(formatted("'{}' must be 0 to {}", key, most));
    bound = static_cast<std::uint64_t>(value);
  };
  ProbeBounds bounds;
  read("samples", bounds.samples, 10'000);
  read("shapes", bounds.shapes, 10'000);
  read("mutants", bounds.mutants, 100'000);
  read("artifacts", bounds.artifacts, 10'000);
  read("artifact_bytes", bounds.artifact_bytes, std::int64_t{1} << 50);
  return bounds;
}

Mutation read_mutation(const Field& table, std::span<const std::string> kernels) {
  table.allow_only({"name", "kernel", "when", "find", "replace"});
  Mutation mutation;
  mutation.name = table.at("name").string();
  mutation.when = table.expression_of("when");
  mutation.find = replaced(table.at("find").string(), "\r\n", "\n");
  mutation.replace = replaced(table.at("replace").string(), "\r\n", "\n");
  if (mutation.find.empty()) table.at("find").fail("'find' cannot be empty");
  if (const auto kernel = table.find("kernel")) {
    mutation.kernel = kernels[kernel->position_among("kernel", kernels)];
  }
  return mutation;
}

}  // namespace

const std::vector<std::string>& adapter_policy_names() {
  static const std::vector<std::string> names{"hardware_required", "hardware_preferred", "any"};
  return names;
}

ProbeSettings read_probe_settings(const Field& root, std::span<const std::string> kernels) {
  ProbeSettings settings;
  if (const auto policy = root.find("adapter_policy")) {
    settings.policy =
        static_cast<AdapterPolicy>(policy->position_among("policy", adapter_policy_names()));
  }
  if (const auto bounds = root.find("bounds")) settings.bounds = read_bounds(*bounds);
  for (const Field& table : root.items_of("mutation")) {
    settings.mutations.push_back(read_mutation(table, kernels));
  }
  return settings;
}

}  // namespace burnish
