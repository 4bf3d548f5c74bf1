#include <algorithm>
#include <ostream>
#include <set>

#include "core/format.hpp"
#include "formats/t4.hpp"
#include "recipe/json.hpp"

namespace burnish {
namespace {

constexpr std::string_view opening = R"({"schema_version":"1.0.0","metadata":{"tuner":"burnish",)";
constexpr std::string_view ending = "\n}\n";  // By which Kernel Tuner tells a finished cache.

const char* invalidity_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::ok: return "correct";
    case Outcome::compile_error: return "compile";
    case Outcome::timeout: return "timeout";
    case Outcome::wrong_result:
    case Outcome::memory_error: return "correctness";
    case Outcome::launch_error:
    case Outcome::crash: break;
  }
  return "runtime";
}

// A failure's is one of Kernel Tuner's words, as in published files.
Json time_of(const Trial& trial, Milliseconds unit) {
  if (trial.is_ok()) return trial.time() / unit;
  return trial.verdict.outcome == Outcome::compile_error ? "CompilationFailedConfig"
                                                         : "RuntimeFailedConfig";
}

Json result_of(const Trial& trial, const std::string& unit_name) {
  const Milliseconds unit = *find_time_unit(unit_name);
  std::vector<double> runtimes = trial.best_samples().milliseconds;
  for (double& runtime : runtimes) runtime /= unit.count();
  const Json measurement{{"name", "time"},
                         {"value", time_of(trial, unit)},
                         {"unit", unit.count() == 1 ? "ms" : unit_name}};
  return {{"timestamp", trial.finished_at},
          {"configuration", json_of(trial.parameters)},
          {"objectives", Json::array({"time"})},
          // The schema's name for it, and the one that published files use.
          {"times",
           {{"compilation_time", trial.compile_time / unit},
            {"compilation", trial.compile_time / unit},
            {"benchmark", trial.measure_time / unit},
            {"runtimes", runtimes}}},
          {"invalidity", invalidity_of(trial.verdict.outcome)},
          {"correctness", trial.is_ok() ? 1 : 0},
          {"measurements", Json::array({measurement})},
          {"kernel", trial.kernel},
          {"outcome", name_of(trial.verdict.outcome)},
          {"message", trial.verdict.message}};
}

std::string members_of(const Json& object) {
  const std::string text = dump(object);
  return text.substr(1, text.size() - 2);
}

// There, parameters and measurements are keys of one object.
bool fits_kernel_tuner_cache(const Results& results) {
  const std::vector<std::string> taken{
      "time", "times", "compile_time", "benchmark_time", "verification_time", "timestamp"};
  return results.kernels().size() == 1 &&
         std::ranges::find_first_of(results.parameters(), taken) == results.parameters().end();
}

// Kernel Tuner writes T4, but reads only its own cache format. The schema allows both in one file.
void write_kernel_tuner_cache(std::ostream& out, const Results& results) {
  Json values = Json::object();
  std::set<std::pair<std::string, std::string>> listed;
  results.for_each([&](const Trial& trial) {
    for (const auto& [name, value] : trial.parameters) {
      if (listed.emplace(name, value.repr()).second) values[name].push_back(json_of(value));
    }
  });
  Json head{{"device_name", results.problem().device},
            {"kernel_name", results.kernels().front()},
            {"tune_params_keys", results.parameters()},
            {"tune_params", values},
            {"objective", "time"}};
  for (const auto& [name, value] : results.problem().shape) {
    if (name == "ProblemSize") head["problem_size"] = json_of(value);
  }
  out << ",\n" << members_of(head) << ",\"cache\":{";
  const char* separator = "\n";
  results.for_each([&](const Trial& trial) {
    Json entry = json_of(trial.parameters);
    std::vector<std::string> key;
    for (const std::string& name : results.parameters()) {
      if (entry.contains(name)) key.push_back(value_in(entry[name]).text());
    }
    entry.update({{"time", time_of(trial, Milliseconds(1))},
                  {"times", trial.best_samples().milliseconds},
                  {"compile_time", trial.compile_time.count()},
                  {"benchmark_time", trial.measure_time.count()},
                  {"verification_time", 0},  // It is part of the benchmark's.
                  {"timestamp", trial.finished_at}});
    out << std::exchange(separator, ",\n") << dump(joined(key, ",")) << ':' << dump(entry);
  });
  out << '}';
}

}  // namespace

void write_t4(std::ostream& out, const Results& results, const std::string& time_unit) {
  const StoredProblem& problem = results.problem();
  out << opening
      << members_of({{"timeunit", time_unit},
                     {"recipe", problem.recipe},
                     {"dimensions", json_of(problem.shape)},
                     {"backend", problem.backend},
                     {"device", problem.device},
                     {"verified", problem.is_verified}})
      << "},\n\"results\":[";
  const char* separator = "\n";
  results.for_each([&](const Trial& trial) {
    out << std::exchange(separator, ",\n") << dump(result_of(trial, time_unit));
  });
  out << ']';
  if (fits_kernel_tuner_cache(results)) write_kernel_tuner_cache(out, results);
  out << ending;
}

// Kernel Tuner drops the last line break when it adds trials of its own.
bool is_our_t4(const Path& path) {
  if (!is_readable_file(path)) return false;
  const MappedFile file(path);
  return file.contents().starts_with(opening) && file.contents().ends_with(ending);
}

}  // namespace burnish
