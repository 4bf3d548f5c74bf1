#include "worker/watchdog.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "core/files.hpp"
#include "core/format.hpp"

namespace burnish {
namespace {

// The fields of a stat file from the state on; proc(5) numbers that one 3.
std::vector<std::string> stat_fields(const Path& process) {
  const std::string text = try_read_file(process / "stat", 1024).value_or("");
  return split(std::string_view(text).substr(text.rfind(')') + 1), ' ');
}

std::int64_t number_in(const std::string& text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

void add_process(const Path& process, GroupUsage& usage) {
  constexpr std::size_t first_time =
      14 - 3;  // User, system, and the same of its finished children.
  constexpr std::size_t resident_pages = 24 - 3;
  const std::vector<std::string> fields = stat_fields(process);
  if (fields.size() <= resident_pages) return;
  for (std::size_t field = first_time; field < first_time + 4; ++field) {
    usage.processor_time += Seconds(number_in(fields[field])) / ::sysconf(_SC_CLK_TCK);
  }
  usage.resident_bytes += number_in(fields[resident_pages]) * ::sysconf(_SC_PAGESIZE);

  std::error_code error;
  std::filesystem::directory_iterator thread(process / "task", error);
  for (; !usage.wants_a_core && thread != end(thread); thread.increment(error)) {
    const std::vector<std::string> state = stat_fields(thread->path());
    usage.wants_a_core = !state.empty() && state[0] == "R";
  }
}

}  // namespace

void read_usage(std::map<pid_t, GroupUsage>& groups) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error); entry != end(entry);
       entry.increment(error)) {
    const auto process = static_cast<pid_t>(number_in(entry->path().filename()));
    const auto group = process > 0 ? groups.find(::getpgid(process)) : groups.end();
    if (group != groups.end()) add_process(entry->path(), group->second);
  }
}

// A process that wants a core is charged for what it got; one that sleeps, for all the time.
Seconds Watchdog::charge(std::uint64_t step, const GroupUsage& usage) {
  const Seconds passed =
      std::min(since_last_.elapsed(), 2 * interval);  // We may have been stopped.
  const Seconds computed = std::clamp(usage.processor_time - processor_time_, Seconds(0), passed);
  charged_ = step == step_ ? charged_ + (usage.wants_a_core ? computed : passed) : Seconds(0);
  step_ = step;
  processor_time_ = usage.processor_time;
  since_last_ = {};
  return charged_;
}

}  // namespace burnish
