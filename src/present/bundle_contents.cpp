#include "present/bundle_contents.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "present/table.hpp"
#include "runtime/fitness.hpp"
#include "runtime/shape.hpp"

namespace burnish::present {
namespace {

using runtime::Rates;

constexpr auto named_rates = std::to_array<std::pair<const char*, double Rates::*>>(
    {{"kernel_macs_cycle", &Rates::kernel_macs_cycle},
     {"prepare_bytes_cycle", &Rates::prepare_bytes_cycle},
     {"merge_bytes_cycle", &Rates::merge_bytes_cycle},
     {"memory_bytes_cycle", &Rates::memory_bytes_cycle},
     {"fixed_cycles", &Rates::fixed_cycles}});

std::vector<std::string> texts_of(std::span<const Expression> expressions) {
  std::vector<std::string> texts(expressions.size());
  std::ranges::transform(expressions, texts.begin(), &Expression::text);
  return texts;
}

Json json_of_entry(const runtime::BundledEntry& entry) {
  Json times = Json::array();
  for (const double seconds : entry.launch.seconds) {
    times.push_back(seconds > 0 ? Json(1e3 * seconds) : Json());
  }
  return {{"name", entry.name()},
          {"kernel", entry.kernel},
          {"parameters", json_of(entry.program.parameters)},
          {"offered_for", texts_of(entry.checked_for)},
          {"constraints", texts_of(entry.constraints)},
          {"alignment", entry.alignment},
          {"needs", needs_of(entry)},
          {"rates", entry.cost ? describe_as_json(entry.rates) : Json()},
          {"times_ms", times}};
}

}  // namespace

std::vector<std::string> rate_headings() {
  return {"macs/cycle", "prepare B/c", "merge B/c", "memory B/c", "fixed cycles"};
}

std::vector<std::string> rate_cells(const Rates& rates) {
  std::vector<std::string> cells;
  for (const auto& [name, member] : named_rates) {
    const double rate = rates.*member;
    cells.push_back(rate > 0 ? formatted("{:.{}f}", rate, rate < 100 ? 2 : 0) : "-");
  }
  return cells;
}

Json describe_as_json(const Rates& rates) {
  Json json;
  for (const auto& [name, member] : named_rates) {
    json[name] = rates.*member > 0 ? Json(rates.*member) : Json();
  }
  json["units"] = rates.units;
  json["wave_share"] = rates.wave_share;
  json["least_waves"] = rates.least_waves;
  json["sharpness"] = rates.sharpness;
  return json;
}

std::string describe_evidence(const runtime::BundledTarget& target) {
  const auto tuned = static_cast<std::size_t>(
      std::ranges::count(target.shapes, true, &runtime::MeasuredShape::is_tuned));
  const std::string text =
      formatted("Measured at {} and {}{}", counted(tuned, "tuned shape"),
                counted(target.shapes.size() - tuned, "other"),
                target.is_verified ? "" : ", and UNVERIFIED: there was no reference");
  if (target.error.time < 0) return text + "; too few to cross-validate";
  return text + formatted(". Cross-validated, estimates are off by {:.1f}% and picks lose {:.1f}%",
                          100 * target.error.time, 100 * target.error.pick);
}

void print_contents(std::ostream& out, const runtime::BundledRecipe& recipe) {
  for (const runtime::BundledTarget& target : recipe.targets) {
    out << printable(formatted("{} on {} ({})", recipe.id, name_of(target.device.id.backend),
                               target.device.name),
                     300)
        << '\n';
    Table table{{"Entry", "Align"}};
    std::ranges::copy(rate_headings(), std::back_inserter(table.back()));
    table.back().emplace_back("Offered, within its constraints, for");
    for (const runtime::BundledEntry& entry : target.entries) {
      table.push_back({printable(entry.name(), 300),
                       entry.alignment > 1 ? std::to_string(entry.alignment) : "any"});
      std::ranges::copy(rate_cells(entry.rates), std::back_inserter(table.back()));
      const std::string first =
          entry.checked_for.empty() ? "nothing" : entry.checked_for.front().text();
      std::string offer = first == "True" ? "any shape" : printable(first, 200);
      if (entry.checked_for.size() > 1) {
        offer += formatted(", and {} more", entry.checked_for.size() - 1);
      }
      table.back().push_back(offer);
    }
    for (const std::string& line : lay_out(table, {1, 2, 3, 4, 5, 6})) out << "  " << line << '\n';
    out << "  " << describe_evidence(target) << "\n\n";
  }
}

Json describe_as_json(const runtime::BundledRecipe& recipe) {
  Json json{{"id", recipe.id}, {"targets", Json::array()}};
  for (const runtime::BundledTarget& target : recipe.targets) {
    const auto error = [](double value) { return value < 0 ? Json() : Json(value); };
    Json& added = json["targets"].emplace_back(Json{{"backend", name_of(target.device.id.backend)},
                                                    {"device", target.device.name},
                                                    {"cores", target.device.cores},
                                                    {"clock_hz", target.device.clock_hz},
                                                    {"recipe_digest", target.recipe_digest},
                                                    {"verified", target.is_verified},
                                                    {"time_error", error(target.error.time)},
                                                    {"pick_loss", error(target.error.pick)}});
    for (const auto& [shape, is_tuned] : target.shapes) {
      added["shapes"].push_back(
          {{"dimensions", json_of(values_of(recipe, shape))}, {"tuned", is_tuned}});
    }
    for (const runtime::BundledEntry& entry : target.entries) {
      added["entries"].push_back(json_of_entry(entry));
    }
  }
  return json;
}

}  // namespace burnish::present
