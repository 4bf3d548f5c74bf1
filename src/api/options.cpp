#include "api/options.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "recipe/item.hpp"
#include "worker/command.hpp"

namespace burnish::api {
namespace {

std::string text_for(const char* flag, const std::string& name, const Item& item) {
  if (item.is_empty() || item.get_if<Item::List>() != nullptr || item.get_if<Table>() != nullptr) {
    throw InputError({.file = flag},
                     formatted("{} needs one number, boolean or string here, not {}", name,
                               item.is_empty() ? "nothing" : "several"));
  }
  return item.text();
}

}  // namespace

void refuse_option(const char* flag, std::string_view wanted, std::string_view given) {
  throw InputError({.file = flag}, formatted("expected {}, not '{}'", wanted, given));
}

std::uint64_t checked_count(const char* flag, std::uint64_t count, std::uint64_t least,
                            std::uint64_t most) {
  if (count < least) {
    refuse_option(flag, formatted("a whole number from {} up", least), std::to_string(count));
  }
  if (count > most) refuse_option(flag, formatted("at most {}", most), std::to_string(count));
  return count;
}

double checked_share(const char* flag, double share) {
  if (share > 0 && share <= 1) return share;
  refuse_option(flag, "a number above 0 and at most 1", formatted("{}", share));
}

Seconds checked_time(const char* flag, Seconds time) {
  if (std::isfinite(time.count()) && time.count() > 0) return time;
  refuse_option(flag, "a time above 0", formatted("{}s", time.count()));
}

std::size_t checked_word(const char* flag, const std::string& word,
                         const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) refuse_option(flag, joined(words, " or "), word);
  return static_cast<std::size_t>(found - words.begin());
}

std::optional<CacheState> cache_from(const std::string& word) {
  if (word.empty()) return std::nullopt;
  return static_cast<CacheState>(checked_word("--cache", word, {"warm", "cold"}));
}

std::vector<DeviceId> devices_from(const std::vector<std::string>& texts) {
  std::vector<DeviceId> devices;
  devices.reserve(texts.size());
  for (const std::string& text : texts) {
    devices.push_back(parse_device_id(text, {.file = "--device"}));
  }
  return devices;
}

std::vector<Assignment> assignments_from(const char* flag, const Table& table) {
  std::vector<Assignment> assignments;
  for (const auto& [name, item] : table) {
    assignments.push_back({.name = name, .text = text_for(flag, name, item)});
  }
  return assignments;
}

// The last mention of a name wins.
std::vector<Sweep> sweeps_from(const char* flag, const Table& table) {
  std::vector<Sweep> sweeps;
  for (const auto& [name, item] : table) {
    Sweep sweep{.name = name};
    const auto* list = item.get_if<Item::List>();
    for (const Item& each : list == nullptr ? std::span(&item, 1) : std::span(*list)) {
      sweep.values.push_back(text_for(flag, name, each));
    }
    if (sweep.values.empty()) throw InputError({.file = flag}, formatted("{} has no values", name));
    std::erase_if(sweeps, [&](const Sweep& earlier) { return earlier.name == sweep.name; });
    sweeps.push_back(std::move(sweep));
  }
  return sweeps;
}

Selection selection_from(const std::string& device, const std::vector<std::string>& kernels,
                         const Table& parameters) {
  Selection selection{.kernels = kernels, .parameters = assignments_from("--set", parameters)};
  if (!device.empty()) selection.device = devices_from({device}).front();
  return selection;
}

ProblemQuery query_from(const Stored& stored) {
  ProblemQuery query{.id = stored.problem,
                     .recipe = stored.recipe,
                     .device = stored.device,
                     .dimensions = assignments_from("--dim", stored.dimensions)};
  if (stored.recipe && is_readable_file(*stored.recipe)) {
    query.recipe = read_recipe(*stored.recipe, Purpose::count).id;
  }
  return query;
}

std::optional<Seconds> timeout_from(const Limits& limits) {
  return limits.timeout ? std::optional(checked_time("--timeout", *limits.timeout)) : std::nullopt;
}

CompileOptions compile_options_from(const Limits& limits, const Observer& observer) {
  CompileOptions options;
  if (limits.jobs) options.jobs = checked_count("--jobs", *limits.jobs, 1, most_jobs);
  if (limits.compile_timeout) {
    options.timeout = checked_time("--compile-timeout", *limits.compile_timeout);
  }
  if (limits.compile_memory_mb) {
    options.memory_bytes = checked_count("--compile-memory", *limits.compile_memory_mb, 1, 1U << 30)
                           << 20;
  }
  if (observer.on_wait) options.on_wait = observer.on_wait;
  return options;
}

std::function<void(const std::string&)> activity_reporter(const Observer& observer) {
  return [report = observer.on_progress](const std::string& activity) {
    if (report) report({.activity = activity});
  };
}

std::string Progress::text() const {
  if (done == 0 && !time_left && !activity.empty()) return activity;
  std::string line = formatted("{} done, {} failed", done, failed);
  if (best) line += ", best " + format_time(*best);
  if (time_left) {
    line += formatted(", {} left", format_time(Seconds(std::ceil(time_left->count()))));
  }
  if (!activity.empty()) line += formatted(" ({})", activity);
  return line;
}

std::unique_ptr<Store> store_to_read(const std::optional<Path>& name) {
  if (!name && !is_readable_file(default_store)) return nullptr;
  return Store::open_existing(name.value_or(default_store));
}

void require_expendable(const char* flag, const Path& file, const std::optional<Path>& recipe,
                        Headers headers) {
  std::error_code error;
  if (file.empty() || is_directory(file, error) ||
      !is_directory(absolute(file).parent_path(), error)) {
    throw InputError({.file = flag},
                     formatted("'{}' is a folder, or is not in one that exists", file.string()));
  }
  if (!is_readable_file(file)) return;
  std::string kind;
  const bool is_header = std::set<Path>{".h", ".hpp", ".cuh"}.contains(file.extension());
  if (std::set<Path>{".cu", ".cl", ".c", ".cpp", ".cc", ".cxx", ".py", ".npy"}.contains(
          file.extension()) ||
      (is_header && headers == Headers::kept)) {
    kind = "source";
  }
  if (file.extension() == ".toml" || (recipe && equivalent(file, *recipe, error))) kind = "recipe";
  if (is_database_file(file)) kind = "store";
  if (kind.empty()) return;
  throw InputError(
      {.file = file.string()},
      formatted("is a {}, which this would destroy; give {} another name", kind, flag));
}

std::string in_callers_terms(std::string message) {
  if (runs_as_command()) return message;
  const std::map<std::string, std::string> options{{"--dim", "dimensions"},
                                                   {"--set", "parameters"},
                                                   {"--kernel", "kernels"},
                                                   {"--mutant", "mutants"},
                                                   {"--from", "from_manifests"},
                                                   {"-o", "file"},
                                                   {"--compile-memory", "compile_memory_mb"}};
  // A compiler's log may follow the first line.
  for (std::size_t at = message.find('-'); at < message.find('\n');
       at = message.find('-', at + 1)) {
    if (at > 0 && message[at - 1] != ' ') continue;
    const std::size_t end = message.find_first_not_of("-abcdefghijklmnopqrstuvwxyz", at);
    const std::string flag = message.substr(at, end - at);
    const auto named = options.find(flag);
    if (named == options.end() && (!flag.starts_with("--") || flag.size() < 4)) continue;
    const std::string option =
        named == options.end() ? replaced(flag.substr(2), "-", "_") : named->second;
    message.replace(at, flag.size(), formatted("`{}`", option));
  }
  return message;
}

}  // namespace burnish::api
