#include <algorithm>
#include <iostream>

#include "cli/bench_report.hpp"
#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "core/format.hpp"

namespace burnish::cli {
namespace {

study::StudyOptions options_for(const BenchFlags& flags) {
  study::StudyOptions options;
  for (const std::string& device : split(joined(flags.devices, ","), ',')) {
    options.devices.push_back(parse_device_id(device, {.file = "--device"}));
  }
  options.has_cpu_rows = !flags.no_cpu;
  options.has_device_rows = !flags.no_device;
  options.kernels = split(joined(flags.kernels, ","), ',');
  options.dimensions = sweeps_of("--dim", flags.dimensions);
  options.parameters = sweeps_of("--set", flags.parameters);
  for (const std::string& count :
       flags.threads ? listed_values(*flags.threads) : std::vector<std::string>()) {
    options.threads.push_back(static_cast<std::int64_t>(parse_count("--threads", count, 1, 1024)));
  }
  options.measures_ceilings = !flags.no_ceilings;
  options.heat.checks = !flags.no_check;
  if (flags.iterations) {
    options.heat.iterations = parse_count("--iterations", *flags.iterations, 1, 100'000);
  }
  if (flags.time) options.heat.time_for_a_row = parse_time("--time", *flags.time);
  if (flags.cache) options.heat.cache = parse_cache(*flags.cache);
  options.heat.timeout = timeout_of(flags.limits);
  options.compile = compile_options_of(flags.limits);
  return options;
}

void add_notes(study::Study& study, bool was_fixed) {
  const auto note = [&](const char* what, const auto& applies) {
    const auto count = std::ranges::count_if(
        study.rows, [&](const study::Row& row) { return row.is_timed() && applies(row); });
    if (count > 0) study.notes.push_back(formatted("{} {}", what, counted(count, "row")));
  };
  note("the device was throttled during",
       [](const study::Row& row) { return row.trial.disturbance.throttled; });
  note("the device was shared with other work during",
       [](const study::Row& row) { return row.trial.disturbance.shared; });
  note("time ran out before the median was within 1% for",
       [&](const study::Row& row) { return !was_fixed && !row.is_stable; });
}

int status_of(const BenchReport& report, bool lost_a_row) {
  const std::vector<study::Row>& rows = report.study.rows;
  const auto is_slower = [](const auto& change) { return change && change->is_slowdown(); };
  if (!std::ranges::all_of(rows, &Trial::is_ok, &study::Row::trial) ||
      std::ranges::any_of(report.changes, is_slower)) {
    return exit_measured_failure;
  }
  const bool matches_nothing =
      !report.changes.empty() &&
      std::ranges::none_of(report.changes, &std::optional<study::Change>::has_value);
  if (matches_nothing) {
    std::cerr << "error: the baseline has none of these rows: the device, shape, threads or cache "
                 "differs\n";
  }
  return matches_nothing || lost_a_row || std::ranges::none_of(rows, &study::Row::is_timed)
             ? exit_nothing_established
             : exit_success;
}

}  // namespace

int run_bench(const BenchFlags& flags, Output output) {
  const Recipe recipe = read_recipe(flags.recipe);
  study::StudyOptions options = options_for(flags);
  std::optional<study::SavedStudy> baseline;
  if (flags.baseline) baseline.emplace(*flags.baseline, recipe.id);
  std::optional<double> margin;
  if (flags.margin) margin = parse_positive("--margin", *flags.margin, 1);
  const std::unique_ptr<Store> store = store_to_read(flags.store);

  ProgressLine progress;
  options.heat.on_progress = [&](const std::string& activity) { progress.show(activity); };
  BenchReport report{.recipe = recipe.id};
  report.study = study::run(recipe, store.get(), options);
  progress.clear();
  add_notes(report.study, flags.iterations.has_value());
  if (baseline) {
    for (const study::Row& row : report.study.rows) {
      report.changes.push_back(baseline->compare(row, margin));
    }
  }
  const bool lost_a_row =
      baseline && std::ranges::any_of(report.study.rows, [&](const study::Row& row) {
        return row.why_skipped && baseline->has_time_for(row);
      });
  if (lost_a_row) report.study.notes.emplace_back("a row that the baseline timed is now skipped");
  if (output == Output::json) {
    print_json(std::cout, report);
  } else {
    print_table(std::cout, report);
  }
  return status_of(report, lost_a_row);
}

}  // namespace burnish::cli
