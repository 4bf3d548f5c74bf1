#include <algorithm>
#include <numeric>

#include "core/format.hpp"
#include "formats/t4.hpp"
#include "recipe/json_field.hpp"

namespace burnish {
namespace {

// KTT writes its numbers as strings.
Value value_of(const JsonField& field) {
  const Value value = field.literal();
  return field.is_string() ? value_spelled(value.string()) : value;
}

double amount_in(const JsonField& field) {
  const Value value = value_of(field);
  if (!value.is_number() || value.real() < 0) {
    field.fail(formatted("{} is not a time", printable(value.repr(), 60)));
  }
  return value.real();
}

std::optional<Milliseconds> unit_in(const std::optional<JsonField>& field) {
  if (!field || field->string().empty()) return std::nullopt;
  const auto unit = find_time_unit(field->string());
  if (!unit) field->fail(formatted("'{}' is not a unit of time", printable(field->string(), 60)));
  return unit;
}

// The file's own unit may come after its results, so times are scaled at the end.
class T4Reader {
 public:
  void add(const JsonField& result) {
    const std::size_t row = has_own_unit_.size();
    has_own_unit_.push_back(false);
    // `correctness` is 1 on failures too.
    const std::string invalidity = result.at("invalidity").string();
    if (invalidity == "constraints") return;
    const std::vector<std::string> known{"correct", "compile", "runtime", "correctness", "timeout"};
    if (std::ranges::count(known, invalidity) == 0) {
      result.at("invalidity").fail(unknown_name("value", invalidity, known));
    }

    RecordedTrial trial{.row = row};
    const std::optional<JsonField> times = result.find("times");
    std::vector<double> runtimes;
    if (times) {
      for (const JsonField& item : times->items_of("runtimes", max_list_length)) {
        runtimes.push_back(amount_in(item));
      }
      trial.measure_time = Milliseconds(std::accumulate(runtimes.begin(), runtimes.end(), 0.0));
      for (const char* key : {"compilation", "compilation_time"}) {
        if (const auto field = times->find(key)) {
          trial.compile_time = Milliseconds(amount_in(*field));
        }
      }
    }
    if (invalidity == "correct") {
      trial.time = measured_time(result);
      if (!trial.time && !runtimes.empty()) trial.time = trial.measure_time / runtimes.size();
      if (trial.time.value_or(Milliseconds(0)).count() <= 0) {
        result.fail("is correct, but has no time above zero");
      }
    }
    if (const auto whole = times ? times->find("benchmark") : std::nullopt) {
      trial.measure_time = Milliseconds(amount_in(*whole));
    }

    std::vector<NamedValue> parameters;
    for (const auto& [name, value] : result.at("configuration").entries(max_recipe_items)) {
      parameters.push_back({.name = name, .value = value_of(value)});
    }
    if (!builder_.add(result.string_of("kernel", ""), parameters, std::move(trial))) {
      result.at("configuration").fail("has other parameters than the results before it");
    }
  }

  Recording finish(const JsonField& root) && {
    root.at("results").items(0);
    const auto metadata = root.find("metadata");
    const double scale = unit_in(metadata ? metadata->find("timeunit") : std::nullopt)
                             .value_or(Milliseconds(1))
                             .count();
    Recording recording = std::move(builder_).finish(root.where());
    for (RecordedTrial& trial : recording.trials) {
      if (trial.time && !has_own_unit_[trial.row]) *trial.time *= scale;
      trial.compile_time *= scale;
      trial.measure_time *= scale;
    }
    return recording;
  }

 private:
  std::optional<Milliseconds> measured_time(const JsonField& result) {
    for (const JsonField& measurement : result.items_of("measurements", max_list_length)) {
      if (lowercase(measurement.string_of("name", "")) != "time") continue;
      const std::optional<Milliseconds> unit = unit_in(measurement.find("unit"));
      has_own_unit_.back() = unit.has_value();
      return amount_in(measurement.at("value")) * unit.value_or(Milliseconds(1));
    }
    return std::nullopt;
  }

  RecordingBuilder builder_;
  std::vector<bool> has_own_unit_;  // For each row's time.
};

}  // namespace

std::optional<Milliseconds> find_time_unit(const std::string& name) {
  static const std::map<std::string, double> units{{"nanoseconds", 1e-6},
                                                   {"ns", 1e-6},
                                                   {"microseconds", 1e-3},
                                                   {"us", 1e-3},
                                                   {"milliseconds", 1},
                                                   {"miliseconds", 1},
                                                   {"ms", 1},
                                                   {"seconds", 1e3},
                                                   {"s", 1e3}};
  const auto found = units.find(lowercase(name));
  return found == units.end() ? std::nullopt : std::optional(Milliseconds(found->second));
}

Recording read_t4(std::string_view text, const std::string& file) {
  T4Reader reader;
  const JsonField root = JsonField::stream(text, file, "results", {"metadata"},
                                           [&](const JsonField& result) { reader.add(result); });
  return std::move(reader).finish(root);
}

}  // namespace burnish
