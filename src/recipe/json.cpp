#include "recipe/json.hpp"

#include <cfloat>
#include <cmath>

namespace burnish {

Json json_of(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::integer: return value.integer();
    case Value::Kind::real: return value.real();
    case Value::Kind::boolean: return value.truthy();
    case Value::Kind::string: return value.string();
    case Value::Kind::list: break;
  }
  Json items = Json::array();
  for (const Value& item : value.list()) items.push_back(json_of(item));
  return items;
}

Json json_of(std::span<const NamedValue> values) {
  Json object = Json::object();
  for (const auto& [name, value] : values) object[name] = json_of(value);
  return object;
}

Json json_count(Exact count) {
  const auto exact = encode(ElementType::u64, std::round(count));
  return exact ? Json(exact->bits) : Json(static_cast<double>(std::min<Exact>(count, DBL_MAX)));
}

Value value_in(const Json& json) {
  if (json.is_number_integer()) return Value(json.get<std::int64_t>());
  if (json.is_number_float()) return Value(json.get<double>());
  return json.is_boolean() ? Value(json.get<bool>()) : Value(json.get<std::string>());
}

std::vector<NamedValue> named_values_in(const Json& object) {
  std::vector<NamedValue> values;
  for (const auto& [name, json] : object.items()) {
    if (!json.is_array()) {
      values.push_back({.name = name, .value = value_in(json)});
      continue;
    }
    std::vector<Value> items;
    for (const Json& item : json) items.push_back(value_in(item));
    values.push_back({.name = name, .value = Value(std::move(items))});
  }
  return values;
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace burnish
