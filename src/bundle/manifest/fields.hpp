// The parts of a manifest that are spelled the same way in and out.
#pragma once

#include "plan/program.hpp"
#include "recipe/json.hpp"
#include "recipe/json_field.hpp"

namespace burnish::bundle {

Json json_of_device(const DeviceInfo& device);
DeviceInfo device_in(const JsonField& field);

std::string text_of_parameter(const ParameterType& type);  // "pointer f32", "record 96"
ParameterType parameter_in(const JsonField& field);

// Each throws an InputError for another type of value, or one beyond the limits.
std::int64_t integer_in(const JsonField& field, std::int64_t least, std::int64_t most);
bool boolean_in(const JsonField& field);
std::vector<std::string> strings_in(const JsonField& field);

}  // namespace burnish::bundle
