// From what a caller says of a shape to a Shape, and from that to names and coordinates.
#pragma once

#include "runtime/contents.hpp"

namespace burnish::runtime {

struct Setting {
  std::string_view name{};
  std::int64_t size = 0;
  std::optional<std::string_view> alternative{};
};

// An application that forgets a dimension must not get the recipe's default, and so overrun its
// buffers. Someone who only asks for an explanation may.
enum class Omissions : std::uint8_t { derived_only, any };

// Throws an InputError.
Shape shape_from(const BundledRecipe& recipe, std::span<const Setting> settings,
                 const DeviceInfo& device, Omissions omissions);

// Of as many of the shape's leading values as there are.
std::vector<NamedValue> values_of(const BundledRecipe& recipe, std::span<const std::int64_t> shape);

Place place_of(const BundledRecipe& recipe, const Shape& shape);

}  // namespace burnish::runtime
