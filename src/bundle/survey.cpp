#include "bundle/survey.hpp"

#include <algorithm>

#include "recipe/json.hpp"
#include "study/heat.hpp"
#include "tune/identity.hpp"

namespace burnish::bundle {
namespace {

Problem pinned_to(const Configuration& configuration, Problem problem) {
  problem.kernels = {*configuration.kernel};
  problem.is_narrowed = true;
  for (std::size_t at = 0; at < configuration.parameters.size(); ++at) {
    std::vector<Expression>& values = problem.kernels.front().parameters[at].values;
    values = {Expression(configuration.parameters[at].value, values.front().where())};
  }
  return problem;
}

}  // namespace

Digest Surveyor::digest_of_heat(const Site& site, std::span<Nominee* const> entrants) {
  const Problem problem = pinned_to(entrants.front()->configuration, site.problem);
  const Space space(problem.kernels, problem.scope());
  const Workload workload = make_workload(problem);
  const Oracle oracle(*workshop_, problem, workload, {.stand_ins = &space});
  Drafter drafter = workshop_->drafter_for(problem, problem.device);
  Hasher hasher;
  hasher.add(identify(problem, workload, oracle, drafter.toolchain(), site.cache).digest,
             timeout_.value_or(Seconds(0)).count());
  for (const Nominee* nominee : entrants) hasher.add(drafter.draft_to_ship(nominee->configuration).digest);
  return hasher.digest();
}

std::string Surveyor::run_heat(const Site& site, std::span<Nominee* const> entrants) {
  const study::HeatOptions options{.is_for_a_bundle = true,
                                   .time_for_a_row = Seconds(0.1),
                                   .cache = site.cache,
                                   .timeout = timeout_};
  Picker picker(nullptr);
  study::Heat heat(*workshop_, picker, options);
  for (const Nominee* nominee : entrants) heat.enter({.problem = pinned_to(nominee->configuration, site.problem)});
  Json rows = Json::array();
  for (const study::Row& row : std::move(heat).run()) {
    const Trial& trial = row.trial;
    rows.push_back({{"outcome", name_of(trial.verdict.outcome)},
                    {"message", trial.verdict.message},
                    {"time_ms", row.is_timed() ? trial.time().count() : 0},
                    {"prepare_ms", trial.prepare_time.value_or(Milliseconds(0)).count()},
                    {"threads", row.threads.value_or(0)},
                    {"disturbed", trial.disturbance.throttled || trial.disturbance.shared}});
  }
  return dump(rows);
}

void Surveyor::survey(const Site& site, std::size_t number, std::span<Nominee* const> nominees) {
  std::vector<Nominee*> entrants;
  std::ranges::copy_if(nominees, std::back_inserter(entrants),
                       [&](const Nominee* nominee) { return nominee->suits(site.problem); });
  if (entrants.empty()) return;

  const Digest digest = digest_of_heat(site, entrants);
  const bool replaces = remeasures_ && measured_.insert(digest).second;
  std::optional<std::string> kept = replaces ? std::nullopt : store_->survey(digest);
  if (!kept) kept = store_->keep_survey(digest, run_heat(site, entrants), replaces);

  const Json rows = Json::parse(*kept);
  for (std::size_t at = 0; at < entrants.size(); ++at) {
    const Json& row = rows.at(at);
    const std::string outcome = row.at("outcome");
    const std::string message = row.at("message");
    Nominee& nominee = *entrants[at];
    nominee.times.erase(number);
    ++rows_;
    if (row.at("disturbed").get<bool>()) ++disturbed_rows_;
    if (outcome == name_of(Outcome::ok)) {
      constexpr Seconds shortest{1e-9};  // The model takes logarithms.
      nominee.times[number] = {
          .launch = std::max<Seconds>(Milliseconds(row.at("time_ms").get<double>()), shortest),
          .once = Milliseconds(row.at("prepare_ms").get<double>()),
          .threads = row.at("threads")};
    } else {
      nominee.fail_at(number, site.problem, message);
    }
  }
}

std::int64_t Surveyor::nominal_clock_hz(const DeviceInfo& device) {
  constexpr std::int64_t unknown_hz = 1'000'000'000;  // Then a cycle is a nanosecond.
  const Digest digest = Hasher().add("clock", device.id.backend, device.name).digest();
  return std::stoll(store_->keep_survey(
      digest, std::to_string(device.clock_hz > 0 ? device.clock_hz : unknown_hz), false));
}

}  // namespace burnish::bundle
