#include <algorithm>
#include <bit>
#include <iostream>

#include "api/options.hpp"
#include "builtin/builtin.hpp"
#include "builtin/defaults.hpp"
#include "cli/flags.hpp"
#include "core/format.hpp"
#include "present/bundle_contents.hpp"
#include "present/table.hpp"
#include "runtime/open_bundle.hpp"
#include "tune/workshop.hpp"

namespace burnish::cli {
namespace {

using runtime::Rating;

struct Viewpoint {
  DeviceInfo device;
  bool is_here = true;
};

// The one that is named or, by default, the first of the bundle's backends with a device here. For
// one that is not here, what the bundle recorded.
Viewpoint viewpoint_for(const runtime::BundledRecipe& recipe,
                        const std::optional<std::string>& name) {
  std::vector<std::string> recorded;
  recorded.reserve(recipe.targets.size());
  for (const runtime::BundledTarget& target : recipe.targets) {
    recorded.push_back(target.device.name);
  }
  const auto is_backend = [&](Backend backend) {
    return name->substr(0, name->find(':')) == name_of(backend);
  };
  if (name && std::ranges::none_of(all_backends, is_backend)) {
    for (const runtime::BundledTarget& target : recipe.targets) {
      if (target.device.name.find(*name) != std::string::npos) {
        return {.device = target.device, .is_here = false};
      }
    }
    for (const Backend backend : all_backends) recorded.push_back(name_of(backend));
    throw InputError({.file = "--device"}, unknown_name("device", *name, recorded));
  }

  Workshop workshop;
  const std::optional<DeviceId> wanted =
      name ? std::optional(parse_device_id(*name, {.file = "--device"})) : std::nullopt;
  std::optional<Viewpoint> best;
  const auto rank = [](const Viewpoint& each) {
    return std::tuple(each.is_here, !each.device.is_host, each.device.id.backend == Backend::cpu);
  };
  for (const runtime::BundledTarget& target : recipe.targets) {
    const DeviceId id = wanted.value_or(DeviceId{.backend = target.device.id.backend});
    if (id.backend != target.device.id.backend) continue;
    const Inventory& inventory = workshop.inventory(id.backend);
    const Viewpoint viewpoint = inventory.devices.empty()
                                    ? Viewpoint{.device = target.device, .is_here = false}
                                    : Viewpoint{.device = inventory.at(id)};
    if (!best || rank(viewpoint) > rank(*best)) best = viewpoint;
  }
  if (!best) {
    throw NoEntry(
        formatted("{} has no entry for {} in this bundle", recipe.id, name.value_or("any device")));
  }
  return *best;
}

void assume(const Assignment& assumption, DeviceInfo& device) {
  const auto& [name, text] = assumption;
  const std::map<std::string, std::int64_t DeviceInfo::*> numbers{
      {"cores", &DeviceInfo::cores},
      {"clock_hz", &DeviceInfo::clock_hz},
      {"compute_capability", &DeviceInfo::compute_capability},
      {"shared_bytes", &DeviceInfo::shared_bytes},
      {"vector_bytes", &DeviceInfo::vector_bytes}};
  if (name == "name") {
    device.name = text;
  } else if (numbers.contains(name)) {
    device.*numbers.at(name) =
        static_cast<std::int64_t>(parse_count("--assume", text, 1, 1ULL << 40));
    if (device.id.backend == Backend::cpu) device.max_threads = device.cores;
  } else {
    std::vector<std::string> known{"name"};
    for (const auto& [each, member] : numbers) known.push_back(each);
    throw InputError({.file = "--assume"}, unknown_name("property", name, known));
  }
}

runtime::Query query_for(const ExplainFlags& flags, const runtime::BundledRecipe& recipe,
                         const DeviceInfo& device) {
  const std::vector<Sweep> sweeps = api::sweeps_from("--dim", lists_in("--dim", flags.dimensions));
  std::vector<runtime::Setting> settings;
  for (const auto& [name, values] : sweeps) {
    if (values.size() > 1) {
      throw InputError({.file = "--dim " + name}, "explain takes one shape at a time");
    }
    settings.push_back({.name = name});
    if (std::ranges::count(recipe.dimensions, name, &runtime::NamedDefault::name) > 0) {
      settings.back().size = Expression(values.front(), {.file = "--dim " + name}).integer(Scope());
    } else {
      settings.back().alternative = values.front();
    }
  }
  runtime::Query query{.shape = shape_from(recipe, settings, device, runtime::Omissions::any),
                       .pin = flags.pin};
  if (flags.launches) {
    query.launches =
        static_cast<std::int64_t>(parse_count("--launches", *flags.launches, 1, INT64_MAX));
  }
  if (flags.alignment) query.alignment = parse_count("--alignment", *flags.alignment);
  if (flags.alignment && !std::has_single_bit(query.alignment)) {
    throw InputError({.file = "--alignment"}, "give a power of two");
  }
  return query;
}

Json json_of_rating(const Rating& rating) {
  const runtime::Offer& offer = *rating.offer;
  const auto in_ms = [](double seconds) { return seconds > 0 ? Json(1e3 * seconds) : Json(); };
  const bool has_work = offer.entry->cost && rating.estimated_seconds > 0;
  return {{"name", offer.name},
          {"kernel", offer.entry->kernel},
          {"parameters", json_of(offer.entry->program.parameters)},
          {"device", offer.target->device.name},
          {"excluded", rating.is_usable() ? Json() : Json(rating.why_excluded())},
          {"match", rating.is_usable() ? Json(name_of(rating.match)) : Json()},
          {"reason", rating.is_usable() ? Json(rating.why_matched()) : Json()},
          {"estimated_ms", in_ms(rating.estimated_seconds)},
          {"measured_ms", in_ms(rating.measured_seconds)},
          {"once_ms", in_ms(rating.once_seconds)},
          {"alignment", offer.alignment},
          {"rates", offer.entry->cost ? present::describe_as_json(offer.rates) : Json()},
          {"rates_measured", !offer.has_stated_rates},
          {"work", !has_work ? Json()
                             : Json{{"macs", rating.work.macs},
                                    {"prepare_bytes", rating.work.prepare_bytes},
                                    {"merge_bytes", rating.work.merge_bytes},
                                    {"parallel_work", rating.work.parallel_work},
                                    {"memory_bytes", rating.work.memory_bytes}}}};
}

void print_ratings(std::span<const Rating> ranking) {
  const auto time = [](double seconds) {
    return seconds > 0 ? format_time(Seconds(seconds)) : "-";
  };
  present::Table table{{"Candidate", "Estimate", "Measured", "Once"}};
  std::ranges::copy(present::rate_headings(), std::back_inserter(table.back()));
  table.back().emplace_back();
  // A bundle for several choices or targets has many entries that say nothing about this case.
  constexpr std::ptrdiff_t most_listed_for_others = 6;
  const auto is_for_others = [](const Rating& rating) {
    using enum Rating::Exclusion;
    return rating.exclusion == unchecked || rating.exclusion == device;
  };
  const auto for_others = std::ranges::count_if(ranking, is_for_others);
  const bool hides = for_others > most_listed_for_others && ranking.front().is_usable();
  for (const Rating& rating : ranking) {
    if (hides && is_for_others(rating)) continue;
    const runtime::Offer& offer = *rating.offer;
    table.push_back({printable(offer.name, 300), time(rating.estimated_seconds),
                     time(rating.measured_seconds), time(rating.once_seconds)});
    std::ranges::copy(present::rate_cells(offer.rates), std::back_inserter(table.back()));
    std::vector<std::string> remarks;
    if (offer.has_stated_rates) remarks.emplace_back("stated rates, unmeasured");
    if (!offer.why_fallback.empty()) remarks.push_back("from " + offer.target->device.name);
    if (!rating.is_usable()) remarks.push_back("excluded: " + rating.why_excluded());
    table.back().push_back(printable(joined(remarks, "; "), 1000));
  }
  for (const std::string& line : present::lay_out(table, {1, 2, 3, 4, 5, 6, 7, 8})) {
    std::cout << "  " << line << '\n';
  }
  if (hides) {
    std::cout << formatted("  {} more are for other shapes or devices; --json has them\n",
                           for_others);
  }
}

std::unique_ptr<runtime::BundleFile> bundle_named(const std::string& name) {
  using runtime::BundleFile;
  if (builtin::is_meant_by(name) && std::ranges::count(builtin::names(), name) > 0) {
    return std::make_unique<BundleFile>(builtin::default_bundle(name), BundleFile::Keeping::borrow);
  }
  require_readable_file(name);
  return std::make_unique<BundleFile>(Path(name));
}

int explain(const runtime::BundledRecipe& recipe, const ExplainFlags& flags, Output output) {
  auto [device, is_here] = viewpoint_for(recipe, flags.device);
  for (const Assignment& assumption : assignments_of("--assume", flags.assumptions)) {
    assume(assumption, device);
  }
  const runtime::Query query = query_for(flags, recipe, device);
  const runtime::Selector selector(recipe, device,
                                   std::span(query.shape).first(recipe.choices.size()));
  const std::vector<Rating> ranking = selector.rank(query);
  std::string refusal;
  try {
    selector.require_usable(ranking, query);
  } catch (const NoEntry& error) {
    refusal = error.what();
  }

  const std::vector<NamedValue> shape = values_of(recipe, query.shape);
  if (output == Output::json) {
    Json json{{"recipe", recipe.id},
              {"device",
               {{"backend", name_of(device.id.backend)}, {"name", device.name}, {"here", is_here}}},
              {"dimensions", json_of(shape)},
              {"pick", refusal.empty() ? json_of_rating(ranking.front()) : Json()},
              {"message", refusal},
              {"candidates", Json::array()},
              {"targets", present::describe_as_json(recipe)["targets"]}};
    for (const Rating& rating : ranking) json["candidates"].push_back(json_of_rating(rating));
    std::cout << dump(json) << '\n';
    return refusal.empty() ? exit_success : exit_measured_failure;
  }

  std::cout << printable(formatted("{} on {} ({}{}){}{}", recipe.id, name_of(device.id.backend),
                                   device.name, is_here ? "" : ", as the bundle recorded it",
                                   shape.empty() ? "" : ", ", format_assignments(shape)),
                         1000)
            << "\n\n";
  print_ratings(ranking);
  if (!refusal.empty()) {
    std::cout << "\nNo pick: " << printable(refusal, 2000) << '\n';
    return exit_measured_failure;
  }
  const Rating& pick = ranking.front();
  std::cout << formatted("\nPick: {}\n      {}{}: {}\n{}\n", printable(pick.offer->name, 300),
                         flags.pin.empty() ? "" : "pinned; ", name_of(pick.match),
                         printable(pick.why_matched(), 1000),
                         present::describe_evidence(*pick.offer->target));
  return exit_success;
}

}  // namespace

int run_explain(const ExplainFlags& flags, Output output) {
  runtime::OpenBundle bundle(bundle_named(flags.file));
  return explain(bundle.recipe(flags.recipe), flags, output);
}

}  // namespace burnish::cli
