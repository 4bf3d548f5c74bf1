// Values as JSON, for the store's columns and for --json.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "expr/value.hpp"

namespace burnish {

using Json = nlohmann::ordered_json;

Json json_of(const Value& value);
Json json_of(std::span<const NamedValue> values);
Json json_count(Exact count);      // An integer, if it fits one.
Value value_in(const Json& json);  // Of a number, a boolean or a string.
std::vector<NamedValue> named_values_in(const Json& object);

template <class Item>
Json or_null(const std::optional<Item>& item) {
  return item ? Json(*item) : Json();
}

// On one line, unless indented. Bytes that are not UTF-8, which a candidate can print, are
// replaced.
std::string dump(const Json& json, int indent = -1);

}  // namespace burnish
