#include "runtime/shape.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "plan/resolve.hpp"

namespace burnish::runtime {
namespace {

constexpr std::int64_t not_given = -1;

std::int64_t position_in(const BundledChoice& choice, const Setting& setting) {
  const std::string wanted =
      setting.alternative ? std::string(*setting.alternative) : std::to_string(setting.size);
  const auto found = std::ranges::find_if(
      choice.alternatives, [&](const Value& each) { return is_spelled(each, wanted); });
  if (found != choice.alternatives.end()) return found - choice.alternatives.begin();
  std::vector<std::string> known(choice.alternatives.size());
  std::ranges::transform(choice.alternatives, known.begin(), &Value::text);
  throw InputError({.file = choice.name}, unknown_name("alternative", wanted, known));
}

void apply(const BundledRecipe& recipe, const Setting& setting, Shape& shape) {
  const auto set = [&](std::size_t at, std::int64_t value) {
    if (std::exchange(shape[at], value) == not_given) return;
    throw InputError(formatted("'{}' is given twice", setting.name));
  };
  const auto dimension = std::ranges::find(recipe.dimensions, setting.name, &NamedDefault::name);
  if (dimension != recipe.dimensions.end()) {
    if (setting.alternative || setting.size < 0) {
      throw InputError(
          formatted("dimension '{}' takes a size, not a word or a negative number", setting.name));
    }
    set(recipe.choices.size() + (dimension - recipe.dimensions.begin()), setting.size);
    return;
  }
  const auto choice = std::ranges::find(recipe.choices, setting.name, &BundledChoice::name);
  if (choice != recipe.choices.end()) {
    set(choice - recipe.choices.begin(), position_in(*choice, setting));
    return;
  }
  if (std::ranges::count(recipe.scalars, setting.name, &NamedDefault::name) > 0) {
    throw InputError(formatted(
        "'{}' is a scalar: it is given at each launch, and has no part in the pick", setting.name));
  }
  std::vector<std::string> known;
  for (const NamedValue& each : values_of(recipe, Shape(shape.size()))) known.push_back(each.name);
  throw InputError(unknown_name("dimension or choice", setting.name, known));
}

}  // namespace

Shape shape_from(const BundledRecipe& recipe, std::span<const Setting> settings,
                 const DeviceInfo& device, Omissions omissions) {
  Shape shape(recipe.choices.size() + recipe.dimensions.size(), not_given);
  for (const Setting& setting : settings) apply(recipe, setting, shape);
  for (std::size_t at = 0; at < shape.size(); ++at) {
    if (shape[at] != not_given) continue;
    shape[at] = 0;
    if (at < recipe.choices.size()) continue;
    const auto& [name, usual] = recipe.dimensions[at - recipe.choices.size()];
    const bool is_derived = std::ranges::any_of(
        recipe.dimensions, [&](const NamedDefault& other) { return usual.mentions(other.name); });
    if (!is_derived && omissions == Omissions::derived_only) {
      throw InputError(formatted("the request lacks dimension '{}'", name));
    }
    const auto is_of_device = [](const std::string& each) { return each.starts_with("device."); };
    Scope scope(nullptr, values_of(recipe, std::span(shape).first(at)));
    if (std::ranges::any_of(usual.names(), is_of_device)) {
      for (const auto& [key, value] : device_values(device)) scope.set(key, value);
    }
    shape[at] = usual.integer(scope);
    if (shape[at] < 0) usual.fail(formatted("dimension '{}' cannot be negative", name));
  }
  return shape;
}

std::vector<NamedValue> values_of(const BundledRecipe& recipe,
                                  std::span<const std::int64_t> shape) {
  std::vector<NamedValue> values;
  values.reserve(shape.size());
  for (std::size_t at = 0; at < shape.size(); ++at) {
    if (at < recipe.choices.size()) {
      const auto& [name, alternatives] = recipe.choices[at];
      values.push_back({.name = name, .value = alternatives[shape[at]]});
    } else {
      values.push_back(
          {.name = recipe.dimensions[at - recipe.choices.size()].name, .value = Value(shape[at])});
    }
  }
  return values;
}

Place place_of(const BundledRecipe& recipe, const Shape& shape) {
  Place place;
  place.reserve(shape.size());
  for (std::size_t at = recipe.choices.size(); at < shape.size(); ++at) {
    place.push_back(std::log2(static_cast<double>(std::max<std::int64_t>(shape[at], 1))));
  }
  for (std::size_t at = 0; at < recipe.choices.size(); ++at) {
    for (std::int64_t other = 0; other < std::ssize(recipe.choices[at].alternatives); ++other) {
      place.push_back(other == shape[at] ? 1 : 0);
    }
  }
  return place;
}

}  // namespace burnish::runtime
