// ConfigurationSpace: parameters and conditions.
#include <algorithm>

#include "core/format.hpp"
#include "recipe/names.hpp"
#include "recipe/t1/t1.hpp"

namespace burnish::t1 {
namespace {

std::vector<Value> values_in(const JsonField& field) {
  std::vector<Value> values;
  if (field.is_array()) {
    for (const JsonField& item : field.items(max_list_length)) values.push_back(item.literal());
    return values;
  }
  Scope json_words;
  json_words.set("true", Value(true));
  json_words.set("false", Value(false));
  const Value listed = expression_in(field).evaluate(json_words);
  if (listed.kind() != Value::Kind::list) return {listed};
  return {listed.list().begin(), listed.list().end()};
}

void require_type(const JsonField& entry, std::span<const Value> values) {
  const std::string type = entry.at("Type").string();
  word_in(entry.at("Type"), {"int", "uint", "float", "bool", "string"});
  for (const Value& value : values) {
    bool fits = type == "string" ? value.kind() == Value::Kind::string : value.is_number();
    if (type != "string" && type != "float") fits = value.is_integral();
    if (!fits || (type == "uint" && value.integer() < 0)) {
      entry.at("Values").fail(formatted("{} is not of type {}", printable(value.repr(), 60), type));
    }
  }
}

// Ours is the first value. A default that is not among the values names no configuration.
void put_default_first(const JsonField& field, std::vector<Value>& values) {
  for (const JsonField& item : field.one_or_more(1)) {
    const auto found = std::ranges::find_if(values, [wanted = item.literal()](const Value& value) {
      return value == wanted || value.text() == wanted.text();
    });
    if (found != values.end()) std::rotate(values.begin(), found, found + 1);
  }
}

}  // namespace

void read_space(const JsonField& space, bool is_for_kernel_tuner, Kernel& kernel) {
  std::vector<std::string> group_names;
  for (const JsonField& entry : space.at("TuningParameters").items(max_recipe_items)) {
    const std::string name = entry.at("Name").string();
    require_valid_name(name, entry.where());
    std::vector<Value> values = values_in(entry.at("Values"));
    require_type(entry, values);
    if (entry.at("Type").string() == "float" && !is_for_kernel_tuner) {  // That leaves 1 as it is.
      for (Value& value : values) value = Value(value.real());
    }
    if (const auto preferred = entry.find("Default")) put_default_first(*preferred, values);
    kernel.parameters.push_back(
        {.name = name,
         .values = {Expression(Value(std::move(values)), entry.at("Values").where())}});

    const std::string group = entry.string_of("Group", "");
    if (group.empty()) continue;
    const std::size_t at = std::ranges::find(group_names, group) - group_names.begin();
    if (at == group_names.size()) group_names.push_back(group);
    kernel.groups.resize(group_names.size());
    kernel.groups[at].push_back(name);
  }
  // A condition's own list of parameters is often incomplete: the expression decides.
  for (const JsonField& condition : space.items_of("Conditions", max_recipe_items)) {
    kernel.constraints.push_back(expression_in(condition.at("Expression")));
  }
}

}  // namespace burnish::t1
