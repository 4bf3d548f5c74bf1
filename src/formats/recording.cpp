#include "formats/recording.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/format.hpp"

namespace burnish {
namespace {

// Gives each old position's new one.
std::vector<std::uint32_t> sort_values(std::vector<Value>& values) {
  const std::vector<std::uint32_t> order = sorted_positions(values);
  std::vector<Value> sorted;
  std::vector<std::uint32_t> moves(order.size());
  for (const std::uint32_t old : order) {
    moves[old] = sorted.size();
    sorted.push_back(values[old]);
  }
  values = std::move(sorted);
  return moves;
}

template <class Number>
std::optional<Number> number_spelled(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

Space Recording::space() const {
  std::vector<std::vector<Positions>> listed(kernels.size());
  for (const RecordedTrial& trial : trials) {
    listed[trial.point.kernel].push_back(trial.point.positions);
  }
  std::vector<KernelSpace> parts;
  parts.reserve(kernels.size());
  for (std::size_t at = 0; at < kernels.size(); ++at) {
    parts.emplace_back(axes[at], std::move(listed[at]));
  }
  return {kernels, std::move(parts)};
}

std::vector<NamedValue> Recording::parameters_of(const Point& point) const {
  return values_at(axes[point.kernel], point.positions);
}

bool RecordingBuilder::add(const std::string& kernel, std::span<const NamedValue> parameters,
                           RecordedTrial trial) {
  const auto [entry, is_new] = parts_.try_emplace(kernel, Part{.number = parts_.size()});
  auto& [number, axes, positions] = entry->second;
  if (is_new) {
    for (const NamedValue& parameter : parameters) axes.push_back({.name = parameter.name});
    positions.resize(axes.size());
  }
  if (parameters.size() != axes.size()) return false;
  trial.point = {.kernel = number, .positions = Positions(axes.size())};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    auto parameter = parameters.begin() + static_cast<std::ptrdiff_t>(axis);
    if (parameter->name != axes[axis].name) {
      parameter = std::ranges::find(parameters, axes[axis].name, &NamedValue::name);
    }
    if (parameter == parameters.end()) return false;
    const auto [position, is_new_value] =
        positions[axis].try_emplace(parameter->value.repr(), axes[axis].values.size());
    if (is_new_value) axes[axis].values.push_back(parameter->value);
    trial.point.positions[axis] = position->second;
  }
  trials_.push_back(std::move(trial));
  return true;
}

Recording RecordingBuilder::finish(const Location& file) && {
  if (trials_.empty()) throw InputError(file, "holds no trials");
  if (parts_.size() > max_recipe_items) {
    throw InputError(file, formatted("may hold at most {} kernels", max_recipe_items));
  }
  Recording recording{.trials = std::move(trials_)};
  std::vector<std::size_t> kernel_moves(parts_.size());
  std::vector<std::vector<std::vector<std::uint32_t>>> moves;
  for (auto& [name, part] : parts_) {
    kernel_moves[part.number] = moves.size();
    moves.emplace_back();
    for (Axis& axis : part.axes) moves.back().push_back(sort_values(axis.values));
    recording.kernels.push_back({.name = name});
    recording.axes.push_back(std::move(part.axes));
  }
  for (RecordedTrial& trial : recording.trials) {
    auto& [kernel, positions] = trial.point;
    kernel = kernel_moves[kernel];
    for (std::size_t axis = 0; axis < positions.size(); ++axis) {
      positions[axis] = moves[kernel][axis][positions[axis]];
    }
  }
  return recording;
}

Value value_spelled(std::string_view text) {
  if (const auto integer = number_spelled<std::int64_t>(text)) return Value(*integer);
  if (const auto real = number_spelled<double>(text); real && std::isfinite(*real)) {
    // A table that has been through a data frame spells 32 as 32.0.
    const bool is_whole = *real == std::floor(*real) && std::abs(*real) < 0x1p53;
    return is_whole ? Value(static_cast<std::int64_t>(*real)) : Value(*real);
  }
  const std::string word = lowercase(std::string(text));
  return word == "true" || word == "false" ? Value(word == "true") : Value(std::string(text));
}

}  // namespace burnish
