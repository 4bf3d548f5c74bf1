#include "study/regression.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "recipe/json_field.hpp"

namespace burnish::study {

std::string key_of(const Row& row) {
  std::vector<NamedValue> shape = row.shape;
  std::ranges::sort(shape, {}, &NamedValue::name);
  return formatted("{} {} | {} | {} | {} | {}", row.device.id.text(), row.device.name,
                   row.trial.kernel, row.setting, format_assignments(shape), name_of(row.cache));
}

SavedStudy::SavedStudy(const Path& file, const std::string& recipe) {
  const JsonField saved = JsonField::read(file);
  if (saved.string_of("schema", "") != study_schema) {
    saved.fail("is not the output of `burnish bench --json`");
  }
  if (saved.at("version").number() != study_version) {
    saved.at("version").fail(formatted("this version of Burnish reads {}", study_version));
  }
  if (const std::string other = saved.at("recipe").string(); other != recipe) {
    saved.fail(formatted("is of the recipe '{}', not '{}'", printable(other, 100), recipe));
  }
  for (const JsonField& row : saved.at("rows").items(SIZE_MAX)) {
    const auto median = row.find("time_ms");
    if (!median) continue;
    if (median->number() <= 0) median->fail("must be above zero");
    times_[row.at("key").string()] = {.median = Milliseconds(median->number()),
                                      .spread = Milliseconds(row.at("spread_ms").number())};
  }
}

// The spreads show the noise within each run. From one process to the next a time also moves with
// where its memory lies and with the clock, for which there is the margin.
std::optional<Change> SavedStudy::compare(const Row& row, std::optional<double> margin) const {
  const auto saved = times_.find(key_of(row));
  if (saved == times_.end() || !row.is_timed()) return std::nullopt;
  const auto [before, spread] = saved->second;
  const Milliseconds now = row.trial.time();
  const double within_runs = 3 * std::hypot(spread / before, row.trial.samples.spread() / now);
  const Milliseconds resolution(row.device.is_host ? 0 : 0.0005);
  const double between_runs =
      margin.value_or(row.device.is_host ? 0.1 : 0.03) + resolution / before;
  return Change{
      .before = before, .ratio = now / before, .noise = std::max(within_runs, between_runs)};
}

}  // namespace burnish::study
