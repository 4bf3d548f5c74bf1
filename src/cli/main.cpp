#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <iostream>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "worker/serve.hpp"

namespace burnish::cli {
namespace {

constexpr const char* strategies_help =
    "model (the default), random, exhaustive, annealing, genetic or local";

constexpr const char* cache_help = "The data caches at each timed run (default: cold on a GPU)";
constexpr const char* winners_help =
    "Where to look for a winner (default: burnish.db, if it exists)";
constexpr const char* timeout_help = "For one run (default: 20 times the reference, at least 10s)";

void add_repeatable(CLI::App& command, const char* name, std::vector<std::string>& values,
                    const char* type, const char* help) {
  command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

template <class Value>
CLI::Option* add_value(CLI::App& command, const char* name, Value& value, const char* type,
                       const char* help) {
  return command.add_option(name, value, help)->type_name(type);
}

// Holds for the flags that are added from here on.
void start_group(CLI::App& command, const char* title) { command.option_defaults()->group(title); }

CLI::Option* add_recipe(CLI::App& command, std::string& recipe) {
  return add_value(command, "RECIPE", recipe, "",
                   "A .toml recipe, a T1 .json file or a built-in recipe's name")
      ->required();
}

void add_limit_flags(CLI::App& command, LimitFlags& flags, const char* run_help) {
  start_group(command, "Limits");
  add_value(command, "--jobs", flags.jobs, "N", "Compilers at once (default: one for each core)");
  add_value(command, "--timeout", flags.timeout, "TIME", run_help);
  add_value(command, "--compile-timeout", flags.compile_timeout, "TIME",
            "For one compile (default: 60s)");
  add_value(command, "--compile-memory", flags.compile_memory, "MB",
            "For one compile (default: a job's share of half the memory)");
}

void add_problem_flags(CLI::App& command, ProblemFlags& flags) {
  add_recipe(command, flags.recipe);
  command
      .add_option(
          "--device", flags.device,
          "cpu, cuda[:N] or opencl[:N]; by default the best that the recipe has a kernel for")
      ->type_name("DEVICE");
  add_repeatable(command, "--kernel", flags.kernels, "NAME", "Use only this kernel; repeatable");
  add_repeatable(command, "--dim", flags.dimensions, "NAME=VALUE",
                 "Set a dimension, choice or scalar; repeatable");
  add_repeatable(command, "--set", flags.parameters, "NAME=VALUE", "Pin a parameter; repeatable");
}

void add_tune_flags(CLI::App& command, TuneFlags& flags) {
  add_problem_flags(command, flags.problem);
  command.get_option("--dim")
      ->type_name("NAME=A,B,...")
      ->description("A dimension, choice or scalar; repeatable. Every combination is tuned");
  add_value(command, "--shapes", flags.shapes, "FILE",
            "Shapes to tune: CSV with a column for each dimension, and perhaps a weight");
  add_value(command, "--store", flags.store, "FILE", "Where trials are kept (default: burnish.db)");
  add_value(command, "--strategy", flags.strategy, "NAME", strategies_help);
  add_value(command, "--seed", flags.seed, "N", "Seeds the strategy (default: 0)");
  add_value(command, "--cache", flags.cache, "cold|warm", cache_help);
  command.add_flag("--retry", flags.retry, "Run again the trials that the store holds as failed");

  command.add_flag("--no-warm-start", flags.no_warm_start,
                   "Take no guidance from the store's other shapes, devices and sources");

  start_group(
      command,
      "When to stop, for each shape (default: when little is left to gain, or after 5 minutes)");
  add_value(command, "--trials", flags.trials, "N", "After N trials, counting those reused");
  add_value(command, "--fraction", flags.fraction, "F",
            "After this fraction of the space, counting those reused");
  add_value(command, "--time", flags.time, "TIME",
            "After this long, such as 60s or 5min. Shapes share it");
  add_value(command, "--target", flags.target, "TIME",
            "Once a candidate is this fast, such as 0.2ms");
  add_value(command, "--max-failures", flags.max_failures, "N", "After N failures in this run");
  add_value(command, "--max-failure-fraction", flags.max_failure_fraction, "F",
            "Once this share of at least 10 trials has failed");
  add_value(command, "--plateau", flags.plateau, "N",
            "After N trials in a row that gain less than 1%");
  add_value(command, "--stop-when", flags.stop_when, "any|all",
            "How several conditions combine (default: any)");

  add_limit_flags(command, flags.limits, "For one run (default: 20 times the best, at least 2s)");
}

void add_probe_flags(CLI::App& command, ProbeFlags& flags) {
  add_problem_flags(command, flags.problem);
  command.get_option("RECIPE")->required(false);  // Evidence names its own.
  add_value(command, "--store", flags.store, "FILE", winners_help);
  add_value(command, "--adapter-policy", flags.policy, "POLICY",
            "hardware_required, hardware_preferred or any (default: the recipe's)");
  add_value(command, "--seed", flags.seed, "N", "Seeds the inputs (default: the recipe's)");
  add_value(command, "--seeds", flags.seeds, "N", "Seeds to try at the given shape (default: 3)");
  add_value(command, "--shapes", flags.shapes, "N", "At most so many other shapes (default: 64)");
  command.add_flag("--mutate", flags.mutate, "Also report how many small slips would be caught");
  add_repeatable(command, "--mutant", flags.mutants, "ID", "Only this one of those; repeatable");

  start_group(command, "Evidence");
  add_value(command, "--artifacts", flags.artifacts, "DIR",
            "Write the evidence there, with JUnit XML, arrays and maps of the error");
  add_value(command, "-o,--output", flags.file, "FILE", "Write the evidence, as JSON");
  add_value(command, "--junit", flags.junit, "FILE", "Write JUnit XML");
  CLI::Option* check =
      add_value(command, "--check", flags.check, "FILE",
                "Run nothing: verify saved evidence against its artifacts and today's sources");
  add_limit_flags(command, flags.limits, timeout_help);
  for (const char* name : {"--device", "--kernel", "--dim", "--set", "--seed", "--mutate",
                           "--mutant", "--output", "--junit"}) {
    check->excludes(name);
  }
}

void add_bench_flags(CLI::App& command, BenchFlags& flags) {
  add_recipe(command, flags.recipe);
  add_value(command, "--store", flags.store, "FILE", winners_help);
  command.add_flag("--no-check", flags.no_check, "Do not compare with the reference");
  command.add_flag("--no-ceilings", flags.no_ceilings, "Do not measure the devices' best rates");

  start_group(command, "The rows: every combination of these");
  add_repeatable(command, "--device", flags.devices, "A,B,...",
                 "cpu, cuda[:N] or opencl[:N] (default: the first of each)");
  add_repeatable(command, "--kernel", flags.kernels, "A,B,...", "By default, all");
  add_value(command, "--threads", flags.threads, "1,2,...", "For C++ kernels");
  add_repeatable(command, "--dim", flags.dimensions, "NAME=A,B,...",
                 "A dimension, choice or scalar; repeatable");
  add_repeatable(command, "--set", flags.parameters, "NAME=A,B,...", "A parameter; repeatable");
  command.add_flag("--no-cpu", flags.no_cpu, "Leave out C++ kernels");
  command.add_flag("--no-device", flags.no_device, "Leave out CUDA and OpenCL kernels");

  start_group(command, "Timing");
  CLI::Option* iterations =
      add_value(command, "--iterations", flags.iterations, "N",
                "Samples of each row (default: until its median is within 1%)");
  add_value(command, "--time", flags.time, "TIME",
            "The most to spend on that, for each row (default: 1s)")
      ->excludes(iterations);
  add_value(command, "--cache", flags.cache, "cold|warm", cache_help);
  CLI::Option* baseline =
      add_value(command, "--baseline", flags.baseline, "FILE",
                "Exit 1 if slower than this saved --json run, beyond the noise");
  add_value(command, "--margin", flags.margin, "F",
            "The least noise to allow for (default: 0.1 on the CPU, 0.03 on a GPU)")
      ->needs(baseline);
  add_limit_flags(command, flags.limits, timeout_help);
}

void add_stored_problem_flags(
    CLI::App& command, StoredProblemFlags& flags,
    const char* title = "Which of a store's problems, if it has several") {
  start_group(command, title);
  add_repeatable(command, "--dim", flags.dimensions, "NAME=VALUE",
                 "Has this dimension or choice; repeatable");
  command.add_option("--device", flags.device, "A backend, or part of a device's name")
      ->type_name("DEVICE");
  command.add_option("--problem", flags.id, "By its number in the store")->type_name("N");
}

void add_replay_flags(CLI::App& command, ReplayFlags& flags) {
  add_value(command, "FILE", flags.file, "", "Recorded results: CSV, T4 or a store, gzipped or not")
      ->required();
  add_value(command, "--strategy", flags.strategy, "NAME", strategies_help);
  add_value(command, "--trials", flags.trials, "N", "Stop after N trials (default: as tune would)");
  add_value(command, "--time", flags.time, "TIME", "Stop at this time on the simulated clock");
  add_value(command, "--runs", flags.runs, "N", "Repeat with N seeds (default: 1)");
  add_value(command, "--seed", flags.seed, "N", "The first run's seed (default: 0)");
  add_value(command, "--jobs", flags.jobs, "N", "Keep N trials pending, and score by the clock");
  add_repeatable(command, "--history", flags.history, "FILE",
                 "Start warm from this recorded run; repeatable");
  add_repeatable(command, "--group", flags.groups, "A,B,...",
                 "Tune these parameters together, in turn; repeatable");
  add_repeatable(command, "--setting", flags.settings, "NAME=VALUE",
                 "Change one of the model's settings; repeatable");
  add_stored_problem_flags(command, flags.problem);
}

void add_export_flags(CLI::App& command, ExportFlags& flags) {
  add_value(command, "RECIPE", flags.recipe, "", "A recipe's file or id, if the store has several");
  add_value(command, "--format", flags.format, "t4|csv|header",
            "Every trial, or the winner as C macros")
      ->required();
  add_value(command, "-o,--output", flags.file, "FILE", "By default, standard output");
  add_value(command, "--store", flags.store, "FILE", "Where trials are kept (default: burnish.db)");
  add_repeatable(command, "--kernel", flags.kernels, "NAME",
                 "Only this kernel's trials; repeatable");
  add_value(command, "--prefix", flags.prefix, "TEXT", "Starts the name of each macro in a header");
  command.add_flag("--unverified", flags.unverified,
                   "Write a header although there was no reference");
  add_stored_problem_flags(command, flags.problem);
}

void add_report_flags(CLI::App& command, ReportFlags& flags) {
  add_value(command, "RECIPE", flags.recipe, "", "A recipe's file or id (default: all)");
  add_value(command, "-o,--output", flags.file, "FILE", "The page (default: burnish.html)");
  add_value(command, "--store", flags.store, "FILE", "Where trials are kept (default: burnish.db)");
  command.add_flag("--no-ceilings", flags.no_ceilings, "Do not measure the devices' best rates");
  add_stored_problem_flags(command, flags.problem, "Which of a store's problems (default: all)");
}

void add_bundle_flags(CLI::App& command, BundleFlags& flags) {
  add_value(command, "INPUT", flags.inputs, "", "Tuned recipes, and bundles to merge")->required();
  add_value(command, "-o,--output", flags.file, "FILE", "The bundle to write");
  add_value(command, "--store", flags.store, "FILE", "Where trials are kept (default: burnish.db)");
  add_value(command, "--max-entries", flags.max_entries, "N",
            "For each device, unless a shape would have none (default: 8 a specialisation)");
  add_value(command, "--calibrate", flags.calibrate, "N",
            "Other shapes to time for the model (default: 4 for each tuned one, up to 64)");
  command.add_flag("--remeasure", flags.remeasure, "Do not reuse the times of an earlier bundle");
  command.add_flag("--unverified", flags.unverified, "Bundle although there is no reference");
  start_group(command, "Which results (default: all, of the devices that are here)");
  add_repeatable(command, "--device", flags.devices, "A,B,...", "cpu, cuda[:N] or opencl[:N]");
  add_repeatable(command, "--kernel", flags.kernels, "NAME", "Only this kernel's; repeatable");
  add_repeatable(command, "--dim", flags.dimensions, "NAME=A,B,...",
                 "Only shapes with one of these; repeatable");
  add_repeatable(command, "--set", flags.parameters, "NAME=VALUE",
                 "Only those with this value, which tune may have pinned; repeatable");
  start_group(command, "Manifests: a bundle as text, without its code");
  add_value(command, "--manifest", flags.manifest, "FILE", "Write one, with or without a bundle");
  add_repeatable(command, "--from", flags.from, "FILE",
                 "Compile this one, or a folder of them, with no device or store; repeatable");
  add_value(command, "--oldest-gpu", flags.oldest_gpu, "sm_NN",
            "With --from: CUDA entries also run on GPUs from this one on");
  add_limit_flags(command, flags.limits, timeout_help);
}

void add_explain_flags(CLI::App& command, ExplainFlags& flags) {
  add_value(command, "FILE", flags.file, "", "A bundle, or a built-in recipe's name")->required();
  add_value(command, "--recipe", flags.recipe, "ID", "If the bundle has several");
  add_repeatable(command, "--dim", flags.dimensions, "NAME=VALUE",
                 "A dimension or choice (default: the recipe's); repeatable");
  add_value(command, "--device", flags.device, "DEVICE",
            "cpu, cuda[:N], opencl[:N], or part of the name of one in the bundle");
  add_repeatable(command, "--assume", flags.assumptions, "NAME=VALUE",
                 "As if the device had another name, cores, clock_hz, compute_capability, "
                 "shared_bytes or vector_bytes");
  add_value(command, "--pin", flags.pin, "NAME", "Consider only this candidate or kernel");
  add_value(command, "--alignment", flags.alignment, "BYTES", "What the buffers have");
  add_value(command, "--launches", flags.launches, "N",
            "Among which the `once` stages' time is shared (default: very many)");
}

int run(std::span<char*> arguments, Output output) {
  CLI::App app("Burnish finds the fastest correct version of a compute kernel.", "burnish");
  app.set_version_flag("--version", "burnish " BURNISH_VERSION);
  app.require_subcommand(0, 1);
  const auto add_command = [&](const char* name, const char* help) {
    CLI::App* command = app.add_subcommand(name, help);
    command->add_flag("--json")->description("Print one JSON object");
    return command;
  };
  const CLI::App* devices =
      add_command("devices", "List devices, and say why a backend is unavailable");

  NewFlags new_flags;
  CLI::App* create =
      add_command("new", "Write a recipe, a kernel and a reference that tune as they are");
  create->add_option("NAME", new_flags.name, "The recipe is NAME.toml")->type_name("")->required();
  create->add_option("--language", new_flags.language, "The kernel's (default: cpp)")
      ->type_name("cuda|opencl|cpp");

  RecipesFlags recipes_flags;
  CLI::App* recipes = add_command("recipes", "List the built-in recipes, or show or copy one");
  CLI::Option* builtin = add_value(*recipes, "NAME", recipes_flags.name, "", "The one to show");
  add_value(*recipes, "--copy", recipes_flags.folder, "DIR",
            "Write its files there, overwriting none")
      ->needs(builtin);

  SpaceFlags space_flags;
  CLI::App* space =
      add_command("space", "Count and sample configurations; say what each constraint removes");
  add_problem_flags(*space, space_flags.problem);
  space->add_option("--samples", space_flags.samples, "Show N at random (default: 5)")
      ->type_name("N");
  space->add_option("--seed", space_flags.seed, "Seeds the sample (default: 0)")->type_name("N");

  TuneFlags tune_flags;
  CLI::App* tune =
      add_command("tune", "Find the fastest correct configuration; run it again to resume");
  add_tune_flags(*tune, tune_flags);

  ProbeFlags probe_flags;
  CLI::App* probe = add_command("probe", "Give one configuration a verdict, with evidence");
  add_probe_flags(*probe, probe_flags);

  BenchFlags bench_flags;
  CLI::App* bench = add_command("bench", "Time kernels, devices and thread counts side by side");
  add_bench_flags(*bench, bench_flags);

  ReplayFlags replay_flags;
  CLI::App* replay = add_command("replay", "Run a strategy against recorded results");
  add_replay_flags(*replay, replay_flags);

  ExportFlags export_flags;
  CLI::App* exporter =
      add_command("export", "Write a store's trials as T4 or CSV, or its winner as a C header");
  add_export_flags(*exporter, export_flags);

  ReportFlags report_flags;
  CLI::App* report = add_command("report", "Write a store's results as one HTML page");
  add_report_flags(*report, report_flags);

  BundleFlags bundle_flags;
  CLI::App* bundler =
      add_command("bundle", "Pack the winners for an application, or merge bundles");
  add_bundle_flags(*bundler, bundle_flags);

  ExplainFlags explain_flags;
  CLI::App* explain =
      add_command("explain", "Show which of a bundle's entries a shape gets, and why");
  add_explain_flags(*explain, explain_flags);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return report_error(std::string(error.what()) + " (--help lists what is accepted)", output);
  }
  if (devices->parsed()) return run_devices(output);
  if (create->parsed()) return run_new(new_flags, output);
  if (recipes->parsed()) return run_recipes(recipes_flags, output);
  if (space->parsed()) return run_space(space_flags, output);
  if (tune->parsed()) return run_tune(tune_flags, output);
  if (probe->parsed()) return run_probe(probe_flags, output);
  if (bench->parsed()) return run_bench(bench_flags, output);
  if (replay->parsed()) return run_replay(replay_flags, output);
  if (exporter->parsed()) return run_export(export_flags, output);
  if (report->parsed()) return run_report(report_flags, output);
  if (bundler->parsed()) return run_bundle(bundle_flags, output);
  if (explain->parsed()) return run_explain(explain_flags, output);
  std::cerr << app.help();
  return exit_nothing_established;
}

}  // namespace
}  // namespace burnish::cli

int main(int count, char** values) {
  using namespace burnish::cli;
  const std::span arguments(values, static_cast<std::size_t>(count));
  burnish::serve_if_helper(arguments);
  static_cast<void>(
      std::signal(SIGXFSZ, SIG_IGN));  // A full quota is then an error that we can report.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // Or our children's statuses would be lost.

  // Known ahead of parsing, so that a bad flag is reported in JSON too.
  const bool wants_json =
      std::ranges::any_of(arguments, [](std::string_view text) { return text == "--json"; });
  const Output output = wants_json ? Output::json : Output::text;
  try {
    const int status = run(arguments, output);
    return std::cout.flush() ? status
                             : report_error("cannot write to standard output", Output::text);
  } catch (const burnish::NoWinner& failure) {
    report_error(failure.what(), output);
    return exit_measured_failure;
  } catch (const std::exception& error) {
    return report_error(error.what(), output);
  }
}
