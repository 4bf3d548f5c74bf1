#include "search/model/features.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace burnish {
namespace {

// Log weights, against that of a number's place among its parameter's values.
constexpr float word_weight = -0.3F;
constexpr float identity_weight = -2.3F;
constexpr float roundness_weight = -1.3F;
constexpr float products_weight = 1;  // Of all of them together, and on no other's scale.

constexpr std::size_t most_products = 45;
constexpr std::size_t widest_one_hot = 32;
constexpr std::size_t code_width = 16;  // Past that, a value is known by pseudo-random signs.

template <class Function>
std::vector<float> for_each_of(std::span<const Value> values, Function function) {
  std::vector<float> entries;
  entries.reserve(values.size());
  for (const Value& value : values) entries.push_back(static_cast<float>(function(value)));
  return entries;
}

float span_of(const std::vector<float>& entries) {
  const auto [least, most] = std::ranges::minmax(entries);
  return most - least;
}

std::vector<float> ranks_of(std::span<const Value> values) {
  const std::vector<std::uint32_t> order = sorted_positions(values);
  std::vector<float> ranks(values.size());
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    ranks[order[rank]] = static_cast<float>(rank);
  }
  return ranks;
}

bool is_count(const Value& value) { return value.is_integral() && value.integer() >= 0; }
bool is_positive(const Value& value) { return value.exact() > 0; }
std::uint64_t count_in(const Value& value) { return std::max<std::int64_t>(value.integer(), 1); }

}  // namespace

Features::Features(const KernelSpace& space, const ModelSettings& settings) {
  const auto varying =
      std::ranges::count_if(space.axes(), [](const Axis& axis) { return axis.values.size() > 1; });
  // With more parameters, each is expected to matter less.
  const auto base =
      static_cast<float>(std::log(2.5 * settings.roughness / static_cast<double>(varying)));
  std::vector<FeatureGroup> identity_groups;
  for (std::size_t axis = 0; axis < space.axes().size(); ++axis) {
    const std::vector<Value>& values = space.axes()[axis].values;
    if (values.size() == 2) add_measure({.axis = axis, .entries = {0, 1}}, base + word_weight);
    if (values.size() <= 2) continue;
    const bool has_order = std::ranges::all_of(values, &Value::is_number);
    if (has_order) add_measures(axis, values, base);
    const bool is_one_hot = values.size() <= widest_one_hot;
    identities_.push_back(
        {.axis = axis, .width = is_one_hot ? values.size() : code_width, .is_one_hot = is_one_hot});
    identity_groups.push_back({.width = identities_.back().width,
                               .log_weight = base + (has_order ? identity_weight : word_weight)});
  }
  layout_.groups.insert(layout_.groups.end(), identity_groups.begin(), identity_groups.end());
  add_products();
  layout_.trend_width = measures_.size() + products_.size();
  centre_on(space);
}

void Features::add_measures(std::size_t axis, std::span<const Value> values, float base) {
  std::vector<float> places = ranks_of(values);
  if (std::ranges::all_of(values, is_positive)) {
    std::vector<float> logs =
        for_each_of(values, [](const Value& value) { return std::log(value.real()); });
    const float scale = span_of(places) / std::max(span_of(logs), 1e-3F);
    for (std::size_t at = 0; at < places.size(); ++at) places[at] += scale * logs[at];
    logs_.push_back({.axis = axis, .entries = std::move(logs)});
  }
  add_measure({.axis = axis, .entries = std::move(places)}, base);

  if (!std::ranges::all_of(values, is_count)) return;
  Table odd{.axis = axis, .entries = for_each_of(values, [](const Value& value) {
                            return !std::has_single_bit(count_in(value));
                          })};
  if (span_of(odd.entries) == 0) return;
  add_measure(odd, base + roundness_weight);
  if (values.size() > 4) {
    add_measure({.axis = axis,
                 .entries = for_each_of(
                     values, [](const Value& value) { return std::countr_zero(count_in(value)); })},
                base + roundness_weight);
  }
  // Small numbers count repeats, where three is as natural as four. Large ones meet the hardware.
  const bool is_small =
      std::ranges::all_of(values, [](const Value& value) { return value.integer() < 16; });
  for (float& entry : odd.entries) entry *= is_small ? 0.4F : 1;
  oddness_.push_back(std::move(odd));
}

void Features::add_measure(Table table, float log_weight) {
  const float span = span_of(table.entries);
  if (span == 0) return;
  for (float& entry : table.entries) entry /= span;
  measures_.push_back(std::move(table));
  layout_.groups.push_back({.log_weight = log_weight});
}

// If there are too many pairs, those that are declared near each other.
void Features::add_products() {
  for (std::size_t gap = 1; gap < logs_.size(); ++gap) {
    for (std::size_t at = 0; at + gap < logs_.size() && products_.size() < most_products; ++at) {
      const float span = span_of(logs_[at].entries) + span_of(logs_[at + gap].entries);
      products_.push_back({.first = at, .second = at + gap, .scale = 1 / std::max(span, 1e-3F)});
    }
  }
  const float log_weight = products_weight - std::log(static_cast<float>(products_.size()));
  layout_.groups.insert(layout_.groups.end(), products_.size(),
                        {.log_weight = log_weight, .doubt = 1.5});
}

// Constraints can leave far less than the lists suggest, so the middle is taken from a sample.
void Features::centre_on(const KernelSpace& space) {
  constexpr int sample_size = 200;
  Random random(0);
  std::vector<Positions> sample(sample_size);
  for (Positions& positions : sample) positions = space.sample(random);
  const auto mean = [&](const auto& quantity) {
    float sum = 0;
    for (const Positions& positions : sample) sum += quantity(positions);
    return sum / sample_size;
  };
  for (Table& table : measures_) {
    const float centre = mean([&](const Positions& positions) { return table.at(positions); });
    for (float& entry : table.entries) entry -= centre;
  }
  for (Product& product : products_) {
    product.centre = mean([&](const Positions& positions) { return value_of(product, positions); });
  }
}

float Features::value_of(const Product& product, const Positions& positions) const {
  return (logs_[product.first].at(positions) + logs_[product.second].at(positions)) *
             product.scale -
         product.centre;
}

void Features::append_row(const Positions& positions, std::vector<float>& rows) const {
  for (const Table& table : measures_) rows.push_back(table.at(positions));
  // Either way, two values are a distance of one apart.
  for (const auto& [axis, width, is_one_hot] : identities_) {
    const std::uint64_t bits =
        is_one_hot ? std::uint64_t{1} << positions[axis] : scramble(positions[axis] + 1);
    const float height = std::sqrt(is_one_hot ? 0.5F : 2.0F / code_width);
    for (std::size_t bit = 0; bit < width; ++bit) {
      rows.push_back((bits >> bit & 1) == 0 ? 0 : height);
    }
  }
  for (const Product& product : products_) rows.push_back(value_of(product, positions));

  // The trend: a slope along each measure, and for each product a bowl, as it has a best size.
  for (const Table& table : measures_) rows.push_back(table.at(positions));
  const float depth = 8 / std::sqrt(static_cast<float>(products_.size()));
  for (const Product& product : products_) {
    const float value = value_of(product, positions);
    rows.push_back(depth * value * value);
  }
}

float Features::oddness(const Positions& positions) const {
  float sum = 0;
  for (const Table& table : oddness_) sum += table.at(positions);
  return sum;
}

}  // namespace burnish
