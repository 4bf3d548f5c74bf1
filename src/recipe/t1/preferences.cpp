// Search, Budget, General and Device: how to run the problem.
#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "recipe/t1/t1.hpp"

namespace burnish::t1 {
namespace {

// KTT's searchers, then Kernel Tuner's, each with ours of the same kind.
const std::map<std::string, std::string>& searchers() {
  static const std::map<std::string, std::string> table{{"Deterministic", "exhaustive"},
                                                        {"Random", "random"},
                                                        {"MCMC", "annealing"},
                                                        {"brute_force", "exhaustive"},
                                                        {"random_sample", "random"},
                                                        {"simulated_annealing", "annealing"},
                                                        {"genetic_algorithm", "genetic"},
                                                        {"mls", "local"},
                                                        {"greedy_mls", "local"},
                                                        {"ordered_greedy_mls", "local"},
                                                        {"greedy_ils", "local"},
                                                        {"bayes_opt", "model"}};
  return table;
}

template <class Amount>
void tighten(std::optional<Amount>& limit, Amount amount) {
  limit = std::min(amount, limit.value_or(amount));
}

enum class Budget : std::uint8_t { count, fraction, duration };

void add_budget(Budget kind, const JsonField& field, Preferences& preferences) {
  const double amount = field.is_string()
                            ? static_cast<double>(expression_in(field).number(Scope()))
                            : field.number();
  if (!(amount > 0)) field.fail("a budget must be above zero");
  if (kind == Budget::fraction && amount > 1) field.fail("a fraction is at most 1");
  if (kind == Budget::count && amount != std::floor(amount)) {
    field.fail("a count must be a whole number");
  }
  if (kind == Budget::count) {
    tighten(preferences.trials, static_cast<std::uint64_t>(std::min(amount, 0x1p63)));
  }
  if (kind == Budget::fraction) tighten(preferences.fraction, amount);
  if (kind == Budget::duration) tighten(preferences.time, Seconds(amount));
}

void read_search(const JsonField& search, Preferences& preferences) {
  const JsonField name = search.at("Name");
  const auto lacks = [&](const JsonField& field, std::string_view what) {
    if (preferences.strategy_refusal) return;
    preferences.strategy_refusal.emplace(
        field.where(),
        formatted("the {} '{}' is not supported; remove it, or choose with --strategy", what,
                  printable(field.string(), 100)));
  };
  if (const auto found = searchers().find(name.string()); found != searchers().end()) {
    preferences.strategy = found->second;
  } else {
    lacks(name, "searcher");
  }
  const std::map<std::string, Budget> budgets{{"max_fevals", Budget::count},
                                              {"fraction", Budget::fraction},
                                              {"time_limit", Budget::duration}};
  for (const JsonField& attribute : search.items_of("Attributes", max_recipe_items)) {
    const std::string key = attribute.at("Name").string();
    if (budgets.contains(key)) {
      add_budget(budgets.at(key), attribute.at("Value"), preferences);
    } else if (key == "seed" || key == "Seed") {
      preferences.seed = expression_in(attribute.at("Value")).integer(Scope());
    } else {
      lacks(attribute.at("Name"), "searcher's attribute");
    }
  }
}

void read_general(const JsonField& general, Preferences& preferences) {
  if (const auto format = general.find("OutputFormat");
      format && word_in(*format, {"JSON", "XML"}) == 1) {
    refuse(*format, "XML output", "use JSON, which gives T4");
  }
  if (const auto version = general.find("FormatVersion"); version && version->number() != 1) {
    refuse(*version, "this version of T1", "Burnish reads version 1");
  }
  if (const auto file = general.find("OutputFile")) {
    preferences.results_file = file->string() + (file->string().ends_with(".json") ? "" : ".json");
  }
  if (const auto unit = general.find("TimeUnit")) {
    word_in(*unit, {"Nanoseconds", "Microseconds", "Milliseconds", "Seconds"});
    preferences.time_unit = lowercase(unit->string());
  }
  if (const auto level = general.find("LoggingLevel")) {
    preferences.is_quiet = word_in(*level, {"Off", "Error", "Warning", "Info", "Debug"}) <= 1;
  }
}

}  // namespace

Preferences read_preferences(const JsonField& root) {
  Preferences preferences;
  if (const auto search = root.find("Search")) read_search(*search, preferences);
  for (const JsonField& budget : root.items_of("Budget", max_recipe_items)) {
    const std::size_t kind = word_in(
        budget.at("Type"), {"ConfigurationCount", "ConfigurationFraction", "TuningDuration"});
    add_budget(static_cast<Budget>(kind), budget.at("BudgetValue"), preferences);
  }
  if (const auto general = root.find("General")) read_general(*general, preferences);
  if (const auto device = root.at("KernelSpecification").find("Device")) {
    const auto number = [&](const std::string& key) {
      const auto field = device->find(key);
      if (!field) return std::int64_t{0};
      return static_cast<std::int64_t>(
          expression_in(*field).scalar(Scope(), ElementType::u16, key).bits);
    };
    preferences.device = {.where = device->where(),
                          .platform = number("PlatformId"),
                          .index = number("DeviceId"),
                          .name = device->string_of("Name", "")};
  }
  return preferences;
}

}  // namespace burnish::t1
