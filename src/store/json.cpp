#include "store/json.hpp"

namespace burnish {

Json json_of(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::integer: return value.integer();
    case Value::Kind::real: return value.real();
    case Value::Kind::boolean: return value.truthy();
    default: return value.text();
  }
}

Json json_of(std::span<const NamedValue> values) {
  Json object = Json::object();
  for (const auto& [name, value] : values) object[name] = json_of(value);
  return object;
}

std::vector<NamedValue> named_values_in(const Json& object) {
  std::vector<NamedValue> values;
  for (const auto& [name, json] : object.items()) {
    Value& value = values.emplace_back(NamedValue{.name = name, .value = Value()}).value;
    if (json.is_number_integer()) value = Value(json.get<std::int64_t>());
    if (json.is_number_float()) value = Value(json.get<double>());
    if (json.is_boolean()) value = Value(json.get<bool>());
    if (json.is_string()) value = Value(json.get<std::string>());
  }
  return values;
}

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace burnish
