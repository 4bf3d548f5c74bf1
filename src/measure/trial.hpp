// A Trial is what became of one configuration.
#pragma once

#include <optional>
#include <span>

#include "core/digest.hpp"
#include "device/monitor.hpp"
#include "expr/value.hpp"

namespace burnish {

enum class Outcome : std::uint8_t {
  ok,
  compile_error,
  launch_error,
  wrong_result,
  memory_error,
  crash,
  timeout,
};

const std::string& name_of(Outcome outcome);
std::optional<Outcome> find_outcome(std::string_view name);

struct Verdict {
  Outcome outcome = Outcome::ok;
  std::string message{};  // "cause: detail", where like failures share the cause.
  // A wrong output's error at a few places, to tell whether candidates are wrong in the same way.
  std::vector<double> observed{};

  bool is_ok() const { return outcome == Outcome::ok; }
  std::string cause() const;
};

struct Samples {
  std::vector<double> milliseconds{};

  void add(Milliseconds time) { milliseconds.push_back(time.count()); }
  void add(const Samples& more) {
    milliseconds.insert(milliseconds.end(), more.milliseconds.begin(), more.milliseconds.end());
  }
  bool empty() const { return milliseconds.empty(); }
  Milliseconds median() const;
  Milliseconds spread() const;  // Half the interquartile range.
};

struct Trial {
  std::string kernel{};
  std::vector<NamedValue> parameters{};
  Digest digest{};  // Of its sources, options and launches.
  Verdict verdict{};
  Samples samples{};
  std::optional<Milliseconds> prepare_time{};
  Resources resources{};
  Disturbance disturbance{};
  std::string compile_log{};
  Milliseconds compile_time{};
  Milliseconds measure_time{};

  // From timing it again beside the other finalists. Trials of one final share its number.
  Samples final_samples{};
  std::int64_t final_number = 0;

  std::int64_t id = 0;        // In the store.
  std::string finished_at{};  // By the store's clock, in ISO 8601.
  bool is_reused = false;
  bool is_of_earlier_search = false;  // Reused, from before the space or the strategy changed.

  bool is_ok() const { return verdict.is_ok(); }
  const Samples& best_samples() const { return final_samples.empty() ? samples : final_samples; }
  Milliseconds time() const { return best_samples().median(); }
  // No final changes it, so a resumed search sees what the first one saw.
  std::optional<Milliseconds> search_time() const {
    return is_ok() ? std::optional(samples.median()) : std::nullopt;
  }
};

}  // namespace burnish
