#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <iostream>

#include "cli/commands.hpp"
#include "worker/serve.hpp"

namespace burnish::cli {
namespace {

constexpr const char* strategies_help =
    "model (the default), random, exhaustive, annealing, genetic or local";

void add_repeatable(CLI::App& command, const char* name, std::vector<std::string>& values,
                    const char* type, const char* help) {
  command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_problem_flags(CLI::App& command, ProblemFlags& flags) {
  command.add_option("RECIPE", flags.recipe, "A .toml recipe or a T1 .json file")
      ->type_name("")
      ->required();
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
  const char* group = "Options";
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->group(group);
  };
  add("--store", flags.store, "FILE", "Where trials are kept (default: burnish.db)");
  add("--strategy", flags.strategy, "NAME", strategies_help);
  add("--seed", flags.seed, "N", "Seeds the strategy (default: 0)");
  add("--jobs", flags.jobs, "N", "Compilers at once (default: one for each core)");
  add("--cache", flags.cache, "cold|warm",
      "The data caches at each timed run (default: cold on a GPU)");
  command.add_flag("--retry", flags.retry, "Run again the trials that the store holds as failed");

  command.add_flag("--no-warm-start", flags.no_warm_start,
                   "Take no guidance from the store's other shapes, devices and sources");

  group = "When to stop (default: when little is left to gain, or after 5 minutes)";
  add("--trials", flags.trials, "N", "After N trials, counting those reused");
  add("--fraction", flags.fraction, "F", "After this fraction of the space, counting those reused");
  add("--time", flags.time, "TIME", "After this long, such as 60s or 5min");
  add("--target", flags.target, "TIME", "Once a candidate is this fast, such as 0.2ms");
  add("--max-failures", flags.max_failures, "N", "After N failures in this run");
  add("--max-failure-fraction", flags.max_failure_fraction, "F",
      "Once this share of at least 10 trials has failed");
  add("--plateau", flags.plateau, "N", "After N trials in a row that gain less than 1%");
  add("--stop-when", flags.stop_when, "any|all", "How several conditions combine (default: any)");

  group = "Limits on one candidate";
  add("--timeout", flags.timeout, "TIME", "For one run (default: 20 times the best, at least 2s)");
  add("--compile-timeout", flags.compile_timeout, "TIME", "For one compile (default: 60s)");
  add("--compile-memory", flags.compile_memory, "MB",
      "For one compile (default: a job's share of half the memory)");
}

void add_stored_problem_flags(CLI::App& command, StoredProblemFlags& flags) {
  command.option_defaults()->group("Which of a store's problems, if it has several");
  add_repeatable(command, "--dim", flags.dimensions, "NAME=VALUE",
                 "Has this dimension or choice; repeatable");
  command.add_option("--device", flags.device, "A backend, or part of a device's name")
      ->type_name("DEVICE");
  command.add_option("--problem", flags.id, "By its number in the store")->type_name("N");
}

void add_replay_flags(CLI::App& command, ReplayFlags& flags) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type);
  };
  add("FILE", flags.file, "", "Recorded results: CSV, T4 or a store, gzipped or not")->required();
  add("--strategy", flags.strategy, "NAME", strategies_help);
  add("--trials", flags.trials, "N", "Stop after N trials (default: as tune would)");
  add("--time", flags.time, "TIME", "Stop at this time on the simulated clock");
  add("--runs", flags.runs, "N", "Repeat with N seeds (default: 1)");
  add("--seed", flags.seed, "N", "The first run's seed (default: 0)");
  add("--jobs", flags.jobs, "N", "Keep N trials pending, and score by the clock");
  add_repeatable(command, "--history", flags.history, "FILE",
                 "Start warm from this recorded run; repeatable");
  add_repeatable(command, "--group", flags.groups, "A,B,...",
                 "Tune these parameters together, in turn; repeatable");
  add_repeatable(command, "--setting", flags.settings, "NAME=VALUE",
                 "Change one of the model's settings; repeatable");
  add_stored_problem_flags(command, flags.problem);
}

void add_export_flags(CLI::App& command, ExportFlags& flags) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type);
  };
  add("RECIPE", flags.recipe, "", "A recipe's file or id, if the store has several");
  add("--format", flags.format, "t4|csv|header", "Every trial, or the winner as C macros")
      ->required();
  add("-o,--output", flags.file, "FILE", "By default, standard output");
  add("--store", flags.store, "FILE", "Where trials are kept (default: burnish.db)");
  add_repeatable(command, "--kernel", flags.kernels, "NAME",
                 "Only this kernel's trials; repeatable");
  add("--prefix", flags.prefix, "TEXT", "Starts the name of each macro in a header");
  command.add_flag("--unverified", flags.unverified,
                   "Write a header although there was no reference");
  add_stored_problem_flags(command, flags.problem);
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

  ReplayFlags replay_flags;
  CLI::App* replay = add_command("replay", "Run a strategy against recorded results");
  add_replay_flags(*replay, replay_flags);

  ExportFlags export_flags;
  CLI::App* exporter =
      add_command("export", "Write a store's trials as T4 or CSV, or its winner as a C header");
  add_export_flags(*exporter, export_flags);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return report_error(std::string(error.what()) + " (--help lists what is accepted)", output);
  }
  if (devices->parsed()) return run_devices(output);
  if (create->parsed()) return run_new(new_flags, output);
  if (space->parsed()) return run_space(space_flags, output);
  if (tune->parsed()) return run_tune(tune_flags, output);
  if (replay->parsed()) return run_replay(replay_flags, output);
  if (exporter->parsed()) return run_export(export_flags, output);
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
  } catch (const std::exception& error) {
    return report_error(error.what(), output);
  }
}
