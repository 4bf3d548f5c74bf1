#include "measure/trial.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace burnish {
namespace {

const std::array<std::string, 7>& outcome_names() {
  static const std::array<std::string, 7> names{
      "ok", "compile_error", "launch_error", "wrong_result", "memory_error", "crash", "timeout"};
  return names;
}

double quantile(std::vector<double> values, double fraction) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - static_cast<double>(below));
}

}  // namespace

const std::string& name_of(Outcome outcome) {
  return outcome_names().at(static_cast<std::size_t>(outcome));
}

std::optional<Outcome> find_outcome(std::string_view name) {
  const auto* found = std::ranges::find(outcome_names(), name);
  if (found == outcome_names().end()) return std::nullopt;
  return static_cast<Outcome>(found - outcome_names().begin());
}

std::string Verdict::cause() const {
  if (outcome != Outcome::compile_error) return message.substr(0, message.find(": "));
  // "file:3:5: error: what went wrong", whatever sizes it quotes.
  const std::size_t label = message.find("error: ");
  std::string diagnostic =
      message.substr(0, message.find(": ", label == std::string::npos ? label : label + 7));
  diagnostic = diagnostic.substr(0, diagnostic.find("(0x"));
  std::erase_if(diagnostic, [](char c) { return c >= '0' && c <= '9'; });
  return diagnostic;
}

Milliseconds Samples::median() const { return Milliseconds(quantile(milliseconds, 0.5)); }

Milliseconds Samples::spread() const {
  return Milliseconds((quantile(milliseconds, 0.75) - quantile(milliseconds, 0.25)) / 2);
}

}  // namespace burnish
