// The commands. Each takes its flags as typed, and gives the exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "burnish/api/options.hpp"

namespace burnish::cli {

constexpr int exit_success = 0;
constexpr int exit_measured_failure = 1;
constexpr int exit_nothing_established = 2;  // Bad input, too.

using api::default_store;

struct ProblemFlags {
  std::string recipe;
  std::optional<std::string> device;
  std::vector<std::string> kernels;
  std::vector<std::string> dimensions;
  std::vector<std::string> parameters;
};

// On one candidate.
struct LimitFlags {
  std::optional<std::string> jobs;
  std::optional<std::string> timeout;
  std::optional<std::string> compile_timeout;
  std::optional<std::string> compile_memory;
};

struct NewFlags {
  std::string name;
  std::string language = "cpp";
};

struct RecipesFlags {
  std::optional<std::string> name;
  std::optional<std::string> folder;  // To copy it to.
};

struct SpaceFlags {
  ProblemFlags problem;
  std::string samples = "5";
  std::string seed = "0";
};

struct TuneFlags {
  ProblemFlags problem;
  std::optional<std::string> shapes;
  std::string store = default_store;
  std::optional<std::string> trials;
  std::optional<std::string> fraction;
  std::optional<std::string> time;
  std::optional<std::string> target;
  std::optional<std::string> max_failures;
  std::optional<std::string> max_failure_fraction;
  std::optional<std::string> plateau;
  std::string stop_when = "any";
  std::optional<std::string> strategy;
  std::optional<std::string> seed;
  std::optional<std::string> cache;
  LimitFlags limits;
  bool retry = false;
  bool no_warm_start = false;
};

struct ProbeFlags {
  ProblemFlags problem;
  std::optional<std::string> store;
  std::optional<std::string> policy;
  std::optional<std::string> seed;
  std::optional<std::string> seeds;
  std::optional<std::string> shapes;
  bool mutate = false;
  std::vector<std::string> mutants;
  std::optional<std::string> artifacts;
  std::optional<std::string> file;
  std::optional<std::string> junit;
  std::optional<std::string> check;
  LimitFlags limits;
};

struct BenchFlags {
  std::string recipe;
  std::vector<std::string> devices;
  std::vector<std::string> kernels;
  std::vector<std::string> dimensions;
  std::vector<std::string> parameters;
  std::optional<std::string> threads;
  std::optional<std::string> store;
  std::optional<std::string> iterations;
  std::optional<std::string> time;
  std::optional<std::string> cache;
  std::optional<std::string> baseline;
  std::optional<std::string> margin;
  bool no_cpu = false;
  bool no_device = false;
  bool no_check = false;
  bool no_ceilings = false;
  LimitFlags limits;
};

// Which of a store's problems is meant.
struct StoredProblemFlags {
  std::optional<std::string> id;
  std::optional<std::string> device;
  std::vector<std::string> dimensions;
};

struct ReplayFlags {
  std::string file;
  StoredProblemFlags problem;
  std::optional<std::string> strategy;
  std::optional<std::string> trials;
  std::optional<std::string> time;
  std::optional<std::string> jobs;
  std::string runs = "1";
  std::string seed = "0";
  std::vector<std::string> history;
  std::vector<std::string> groups;
  std::vector<std::string> settings;
};

struct ExportFlags {
  std::optional<std::string> recipe;
  StoredProblemFlags problem;
  std::vector<std::string> kernels;
  std::string store = default_store;
  std::string format;
  std::optional<std::string> file;
  std::string prefix;
  bool unverified = false;
};

struct ReportFlags {
  std::optional<std::string> recipe;
  StoredProblemFlags problem;
  std::string store = default_store;
  std::string file = "burnish.html";
  bool no_ceilings = false;
};

struct BundleFlags {
  std::vector<std::string> inputs;  // Recipes and bundles.
  std::string file;
  std::string store = default_store;
  std::vector<std::string> devices;
  std::vector<std::string> kernels;
  std::vector<std::string> dimensions;
  std::optional<std::string> max_entries;
  std::optional<std::string> calibrate;
  std::vector<std::string> parameters;
  std::optional<std::string> manifest;
  std::vector<std::string> from;
  std::optional<std::string> oldest_gpu;
  bool remeasure = false;
  bool unverified = false;
  LimitFlags limits;
};

struct ExplainFlags {
  std::string file;
  std::optional<std::string> recipe;
  std::optional<std::string> device;
  std::vector<std::string> dimensions;
  std::vector<std::string> assumptions;
  std::string pin;
  std::optional<std::string> alignment;
  std::optional<std::string> launches;
};

enum class Output : std::uint8_t { text, json };

int run_devices(Output output);
int run_new(const NewFlags& flags, Output output);
int run_recipes(const RecipesFlags& flags, Output output);
int run_space(const SpaceFlags& flags, Output output);
int run_tune(const TuneFlags& flags, Output output);
int run_probe(const ProbeFlags& flags, Output output);
int run_bench(const BenchFlags& flags, Output output);
int run_replay(const ReplayFlags& flags, Output output);
int run_export(const ExportFlags& flags, Output output);
int run_report(const ReportFlags& flags, Output output);
int run_bundle(const BundleFlags& flags, Output output);
int run_explain(const ExplainFlags& flags, Output output);

// On standard error and, for --json, as the one object on standard output.
int report_error(const std::string& message, Output output);

}  // namespace burnish::cli
