#include "bundle/manifest/fields.hpp"

#include <algorithm>
#include <charconv>

#include "core/format.hpp"
#include "recipe/recipe.hpp"

namespace burnish::bundle {
namespace {

template <class Type>
using DeviceMember = std::pair<const char*, Type DeviceInfo::*>;

constexpr auto device_texts =
    std::to_array<DeviceMember<std::string>>({{"name", &DeviceInfo::name},
                                              {"platform", &DeviceInfo::platform},
                                              {"driver", &DeviceInfo::driver},
                                              {"architecture", &DeviceInfo::architecture}});

constexpr auto device_counts = std::to_array<DeviceMember<std::int64_t>>(
    {{"cores", &DeviceInfo::cores},
     {"clock_hz", &DeviceInfo::clock_hz},
     {"warp_size", &DeviceInfo::warp_size},
     {"vector_bytes", &DeviceInfo::vector_bytes},
     {"compute_capability", &DeviceInfo::compute_capability},
     {"max_threads", &DeviceInfo::max_threads},
     {"shared_bytes", &DeviceInfo::shared_bytes},
     {"cache_bytes", &DeviceInfo::cache_bytes},
     {"memory_bytes", &DeviceInfo::memory_bytes},
     {"max_allocation", &DeviceInfo::max_allocation}});

Dim3 sides_in(const JsonField& field, std::int64_t most) {
  Dim3 sides{};
  const std::vector<JsonField> items = field.items(sides.size());
  if (items.size() != sides.size()) field.fail("needs three sizes");
  std::ranges::transform(items, sides.begin(),
                         [&](const JsonField& item) { return integer_in(item, 1, most); });
  return sides;
}

// In the order of ParameterType::Kind.
constexpr auto parameter_kinds = std::to_array<std::string_view>(
    {"number", "boolean", "pointer", "local_pointer", "unsupported", "record"});

}  // namespace

Json json_of_device(const DeviceInfo& device) {
  Json json{{"backend", name_of(device.id.backend)}, {"is_host", device.is_host}};
  for (const auto& [key, member] : device_texts) json[key] = device.*member;
  for (const auto& [key, member] : device_counts) json[key] = device.*member;
  json["max_block"] = device.max_block;
  json["max_grid"] = device.max_grid;
  json["instruction_sets"] = device.instruction_sets;
  return json;
}

DeviceInfo device_in(const JsonField& field) {
  const JsonField backend = field.at("backend");
  DeviceInfo device{.id = {.backend = parse_device_id(backend.string(), backend.where()).backend},
                    .is_host = boolean_in(field.at("is_host")),
                    .max_block = sides_in(field.at("max_block"), (1 << 20) - 1),
                    .max_grid = sides_in(field.at("max_grid"), INT64_MAX),
                    .instruction_sets = strings_in(field.at("instruction_sets"))};
  for (const auto& [key, member] : device_texts) device.*member = field.at(key).string();
  for (const auto& [key, member] : device_counts) {
    const bool is_divisor = member == &DeviceInfo::cores || member == &DeviceInfo::clock_hz;
    device.*member = integer_in(field.at(key), is_divisor ? 1 : 0, INT64_MAX);
  }
  return device;
}

std::string text_of_parameter(const ParameterType& type) {
  std::string text(parameter_kinds.at(static_cast<std::size_t>(type.kind)));
  if (type.element) text += " " + name_of(*type.element);
  if (type.kind == ParameterType::Kind::record) text += formatted(" {}", type.bytes);
  return text;
}

ParameterType parameter_in(const JsonField& field) {
  const std::string text = field.string();
  const std::string_view kind = std::string_view(text).substr(0, text.find(' '));
  const std::string_view detail = trimmed(std::string_view(text).substr(kind.size()));
  const auto* found = std::ranges::find(parameter_kinds, kind);
  ParameterType type{.element = find_element_type(detail)};
  if (found != parameter_kinds.end()) {
    type.kind = static_cast<ParameterType::Kind>(found - parameter_kinds.begin());
  }
  std::from_chars(detail.begin(), detail.end(), type.bytes);
  if (text_of_parameter(type) != text ||
      (type.kind == ParameterType::Kind::number && !type.element)) {
    field.fail(
        formatted("'{}' is not a parameter's type, such as 'pointer f32'", printable(text, 100)));
  }
  return type;
}

std::int64_t integer_in(const JsonField& field, std::int64_t least, std::int64_t most) {
  const Value value = field.literal();
  if (value.kind() != Value::Kind::integer || value.integer() < least || value.integer() > most) {
    field.fail(formatted("must be a whole number from {} to {}", least, most));
  }
  return value.integer();
}

bool boolean_in(const JsonField& field) {
  if (field.literal().kind() != Value::Kind::boolean) field.fail("must be true or false");
  return field.literal().truthy();
}

std::vector<std::string> strings_in(const JsonField& field) {
  std::vector<std::string> strings;
  for (const JsonField& item : field.items(max_recipe_items)) strings.push_back(item.string());
  return strings;
}

}  // namespace burnish::bundle
