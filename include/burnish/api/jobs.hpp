// The command's other jobs. Each result has the `summary` and the `json` that the command prints.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "burnish/api/item.hpp"
#include "burnish/api/options.hpp"
#include "burnish/api/recipe.hpp"
#include "burnish/api/tune.hpp"

namespace burnish::api {

const char* version();  // "0.1.0"

struct DeviceList {
  std::vector<Table> devices{};  // "id", "driver", "compiler", and what `device.` has.
  std::string summary{}, json{};
};

DeviceList devices();

struct ProbeOptions {
  std::string device{};
  std::vector<std::string> kernels{};
  Table dimensions{};
  Table parameters{};
  std::optional<std::filesystem::path> store{};  // By default burnish.db, if it exists.
  std::string adapter_policy{};
  std::optional<std::uint64_t> seed{}, seeds{}, shapes{};
  bool mutate = false;
  std::vector<std::string> mutants{};
  std::optional<std::filesystem::path> artifacts{}, output{}, junit{};
  Limits limits{};
  Observer observer{};
};

struct ProbeResult {
  std::string verdict{};  // "pass", "fail", "unverified" or "unavailable".
  std::string summary{}, json{};
};

ProbeResult probe(const Recipe& recipe, const ProbeOptions& options = {});

// Its rows are every combination of the lists, those in `dimensions` and `parameters` too.
struct BenchOptions {
  std::vector<std::string> devices{};
  std::vector<std::string> kernels{};
  Table dimensions{};
  Table parameters{};
  std::vector<std::uint64_t> threads{};
  bool cpu_rows = true, device_rows = true;
  std::optional<std::filesystem::path> store{};  // By default burnish.db, if it exists.
  bool check = true, ceilings = true;
  std::optional<std::uint64_t> iterations{};
  std::optional<Seconds> time{};
  std::string cache{};
  std::optional<std::filesystem::path> baseline{};
  std::optional<double> margin{};
  Limits limits{};
  Observer observer{};
};

struct BenchRow : Configuration {
  std::string device{};
  Table dimensions{};
  std::string check{};  // "ok", "unverified", "unchecked", "skipped", or a failure's outcome.
  std::optional<Milliseconds> time{};
};

struct BenchResult {
  // "pass"; "fail" for a wrong or slower row; "inconclusive" if too little could be timed.
  std::string verdict{};
  std::string message{};  // Why it is inconclusive, if the notes do not say.
  std::vector<BenchRow> rows{};
  std::string summary{}, json{};
};

BenchResult bench(const Recipe& recipe, const BenchOptions& options = {});

struct BundleOptions {
  std::filesystem::path store = default_store;
  std::vector<std::string> devices{};
  std::vector<std::string> kernels{};
  Table dimensions{};                           // Only shapes with one of each list's values.
  std::vector<std::filesystem::path> merges{};  // Bundles to take in whole.
  std::optional<std::uint64_t> max_entries{}, calibrate{};
  bool remeasure = false, unverified = false;
  Table parameters{};  // Only results with these values, which need not be among the recipe's.
  // To write, for one recipe. The bundle's file may then be empty. See docs/manifests.md.
  std::optional<std::filesystem::path> manifest{};
  std::vector<std::filesystem::path> from_manifests{};  // Or folders of them. No store is read.
  std::string oldest_gpu{};                             // With those, such as "sm_75".
  Limits limits{};
  Observer observer{};
};

struct BundleResult {
  std::vector<std::string> warnings{};
  std::string summary{}, json{};
};

// Throws an InputError if the store has no winner, and NoWinner if at some shape all that passed in
// tuning now fail a bundle's checks.
BundleResult bundle(const std::vector<Recipe>& recipes, const std::filesystem::path& file,
                    const BundleOptions& options = {});
inline BundleResult bundle(const Recipe& recipe, const std::filesystem::path& file,
                           const BundleOptions& options = {}) {
  return bundle(std::vector{recipe}, file, options);
}

// Which of a store's problems are meant.
struct Stored {
  std::filesystem::path store = default_store;
  std::optional<std::string> recipe{};  // Its id or its file.
  std::optional<std::string> device{};  // A backend, or part of a device's name.
  Table dimensions{};
  std::optional<std::int64_t> problem{};
};

struct ExportOptions {
  Stored stored{};
  std::string format{};  // "t4", "csv" or "header".
  std::vector<std::string> kernels{};
  std::string prefix{};
  bool unverified = false;
};

struct Written {
  std::string summary{}, json{};
};

// Throws NoWinner for a header if every candidate failed.
Written export_results(const std::filesystem::path& file, const ExportOptions& options);
Written export_results(std::ostream& out, const ExportOptions& options);

struct ReportOptions {
  Stored stored{};
  bool ceilings = true;
  Observer observer{};
};

Written report(const std::filesystem::path& file, const ReportOptions& options = {});

}  // namespace burnish::api
