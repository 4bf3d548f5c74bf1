#include "cli/flags.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iostream>

#include "core/format.hpp"
#include "recipe/json.hpp"
#include "search/strategies.hpp"

namespace burnish::cli {
namespace {

[[noreturn]] void refuse(const char* flag, std::string_view text, std::string_view wanted) {
  throw InputError({.file = flag}, formatted("expected {}, not '{}'", wanted, text));
}

// The positive number at the start of the text, and the rest.
std::pair<std::optional<double>, std::string_view> leading_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const bool is_positive = error == std::errc() && std::isfinite(number) && number > 0;
  return {is_positive ? std::optional(number) : std::nullopt, trimmed({end, text.end()})};
}

}  // namespace

std::vector<Assignment> assignments_of(const char* flag, const std::vector<std::string>& texts) {
  std::vector<Assignment> assignments;
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) refuse(flag, text, "NAME=VALUE");
    assignments.push_back({.name = text.substr(0, equals), .text = text.substr(equals + 1)});
  }
  return assignments;
}

std::vector<std::string> listed_values(const std::string& text) {
  std::vector<std::string> values(1);
  int depth = 0;
  for (const char c : text) {
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
    if (c == ',' && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  for (std::string& value : values) value = std::string(trimmed(value));
  return values;
}

std::vector<Sweep> sweeps_of(const char* flag, const std::vector<std::string>& texts) {
  std::vector<Sweep> sweeps;
  for (const Assignment& assignment : assignments_of(flag, texts)) {
    std::erase_if(sweeps, [&](const Sweep& sweep) { return sweep.name == assignment.name; });
    sweeps.push_back({.name = assignment.name, .values = listed_values(assignment.text)});
  }
  return sweeps;
}

std::uint64_t parse_count(const char* flag, const std::string& text, std::uint64_t least,
                          std::uint64_t most) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || *end != '\0' || count < least) {
    refuse(flag, text, formatted("a whole number from {} up", least));
  }
  if (count > most) refuse(flag, text, formatted("at most {}", most));
  return count;
}

double parse_positive(const char* flag, const std::string& text, double most) {
  const auto [number, rest] = leading_number(text);
  if (!number || *number > most || !rest.empty()) {
    refuse(flag, text, formatted("a number above 0 and at most {}", most));
  }
  return *number;
}

Seconds parse_time(const char* flag, const std::string& text) {
  const std::map<std::string_view, double> units{{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6},
                                                 {"ms", 1e-3}, {"s", 1},     {"m", 60},
                                                 {"min", 60},  {"h", 3600}};
  const auto [number, unit] = leading_number(text);
  // A bare number is seconds, but for a kernel's time it could as well be milliseconds.
  if (number && unit.empty() && std::string_view(flag) != "--target") return Seconds(*number);
  if (!number || !units.contains(unit)) refuse(flag, text, "a time such as 0.2ms, 60s, 5min or 2h");
  return Seconds(*number * units.at(unit));
}

std::size_t parse_word(const char* flag, const std::string& text,
                       const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) refuse(flag, text, joined(words, " or "));
  return static_cast<std::size_t>(found - words.begin());
}

Selection selection_of(const ProblemFlags& flags) {
  Selection selection{.kernels = flags.kernels,
                      .dimensions = assignments_of("--dim", flags.dimensions),
                      .parameters = assignments_of("--set", flags.parameters)};
  if (flags.device) selection.device = parse_device_id(*flags.device, {.file = "--device"});
  return selection;
}

ProblemQuery query_of(const StoredProblemFlags& flags) {
  ProblemQuery query{.device = flags.device,
                     .dimensions = assignments_of("--dim", flags.dimensions)};
  if (flags.id) query.id = parse_count("--problem", *flags.id, 1, INT64_MAX);
  return query;
}

std::string parse_strategy(const std::string& text) {
  parse_word("--strategy", text, strategy_names());
  return text;
}

CacheState parse_cache(const std::string& text) {
  return static_cast<CacheState>(parse_word("--cache", text, {"warm", "cold"}));
}

std::optional<Seconds> timeout_of(const LimitFlags& flags) {
  return flags.timeout ? std::optional(parse_time("--timeout", *flags.timeout)) : std::nullopt;
}

CompileOptions compile_options_of(const LimitFlags& flags) {
  CompileOptions options;
  if (flags.jobs) options.jobs = parse_count("--jobs", *flags.jobs, 1, most_jobs);
  if (flags.compile_timeout) {
    options.timeout = parse_time("--compile-timeout", *flags.compile_timeout);
  }
  if (flags.compile_memory) {
    options.memory_bytes = parse_count("--compile-memory", *flags.compile_memory, 1, 1U << 30)
                           << 20;
  }
  return options;
}

std::unique_ptr<Store> store_to_read(const std::optional<std::string>& name) {
  if (!name && !is_readable_file(default_store)) return nullptr;
  return Store::open_existing(name.value_or(default_store));
}

void require_expendable(const char* flag, const Path& file, const std::optional<Path>& recipe) {
  std::error_code error;
  if (file.empty() || is_directory(file, error) ||
      !is_directory(absolute(file).parent_path(), error)) {
    throw InputError({.file = flag},
                     formatted("'{}' is a folder, or is not in one that exists", file.string()));
  }
  if (!is_readable_file(file)) return;
  std::string kind;
  if (std::set<Path>{".cu", ".cl", ".cpp", ".cc", ".cxx"}.contains(file.extension())) {
    kind = "source";
  }
  if (file.extension() == ".toml" || (recipe && equivalent(file, *recipe, error))) kind = "recipe";
  if (is_database_file(file)) kind = "store";
  if (kind.empty()) return;
  throw InputError(
      {.file = file.string()},
      formatted("is a {}, which this would destroy; give {} another name", kind, flag));
}

int report_error(const std::string& message, Output output) {
  std::cerr << "error: " << message << '\n';
  if (output == Output::json) std::cout << dump({{"error", message}}) << '\n';
  return exit_nothing_established;
}

}  // namespace burnish::cli
