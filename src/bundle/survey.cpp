#include "bundle/survey.hpp"

#include <algorithm>

#include "core/format.hpp"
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

// An OpenCL driver's threads on the CPU often wait for each other, and would in an application too.
bool was_mostly_disturbed(const study::Row& row) {
  if (row.device.is_host && row.device.id.backend == Backend::opencl) return false;
  return 2 * row.disturbed_samples > row.trial.samples.milliseconds.size();
}

}  // namespace

struct Surveyor::Heat {
  const Site* site = nullptr;
  std::size_t number = 0;
  std::vector<Nominee*> entrants{};
  Digest digest{};
  bool is_kept = false;
  Json rows = Json::array();  // For each entrant, as the store has them.

  bool is_disturbed() const {
    return std::ranges::any_of(rows,
                               [](const Json& row) { return row.at("disturbed").get<bool>(); });
  }
};

Digest Surveyor::digest_of(const Heat& heat) {
  const Site& site = *heat.site;
  const std::vector<Nominee*>& entrants = heat.entrants;
  const Problem problem = pinned_to(entrants.front()->configuration, site.problem);
  const Space space(problem.kernels, problem.scope());
  const Workload workload = make_workload(problem);
  const Oracle oracle(*workshop_, problem, workload, {.stand_ins = &space});
  Drafter drafter = workshop_->drafter_for(problem, problem.device);
  Hasher hasher;
  hasher.add(identify(problem, workload, oracle, drafter.toolchain(), site.cache).digest,
             timeout_.value_or(Seconds(0)).count());
  for (const Nominee* nominee : entrants) {
    hasher.add(drafter.draft_to_ship(nominee->configuration).digest);
  }
  return hasher.digest();
}

// The first pass checks. A later one may find a row quicker, since interference only adds time.
void Surveyor::run_pass(Heat& heat) {
  const bool is_first = heat.rows.empty();
  const study::HeatOptions options{.checks = is_first,
                                   .is_for_a_bundle = true,
                                   .time_for_a_row = Seconds(0.03),
                                   .cache = heat.site->cache,
                                   .timeout = timeout_};
  Picker picker(nullptr);
  study::Heat lanes(*workshop_, picker, options);
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < heat.entrants.size(); ++at) {
    if (!is_first && heat.rows[at].at("outcome") != name_of(Outcome::ok)) continue;
    lanes.enter({.problem = pinned_to(heat.entrants[at]->configuration, heat.site->problem)});
    places.push_back(at);
  }
  const std::vector<study::Row> rows = std::move(lanes).run();
  for (std::size_t lane = 0; lane < rows.size(); ++lane) {
    const study::Row& row = rows[lane];
    const Trial& trial = row.trial;
    Json& kept = heat.rows[places[lane]];
    Json now{{"outcome", name_of(trial.verdict.outcome)},
             {"message", trial.verdict.message},
             {"time_ms", row.is_timed() ? trial.time().count() : 0},
             {"prepare_ms", trial.prepare_time.value_or(Milliseconds(0)).count()},
             {"threads", row.threads.value_or(0)},
             {"disturbed", was_mostly_disturbed(row)}};
    for (const char* field : {"time_ms", "prepare_ms", "disturbed"}) {
      if (!is_first) now[field] = std::min(now[field], kept[field]);
    }
    kept = std::move(now);
  }
}

void Surveyor::hand_out(const Heat& heat) {
  // On the CPU such a time can be a thousand times too long, and the model can do without it.
  const bool is_dropped =
      heat.is_disturbed() && !heat.site->is_tuned && heat.site->problem.device.is_host;
  was_disturbed_ = was_disturbed_ || heat.is_disturbed();
  for (std::size_t at = 0; at < heat.entrants.size(); ++at) {
    const Json& row = heat.rows.at(at);
    Nominee& nominee = *heat.entrants[at];
    nominee.times.erase(heat.number);
    if (row.at("outcome") == name_of(Outcome::launch_error)) {
      // The runtime is refused there too, so this says nothing against it elsewhere.
      nominee.failed_at.emplace(heat.number, row.at("message").get<std::string>());
    } else if (row.at("outcome") != name_of(Outcome::ok)) {
      nominee.fail_at(heat.number, heat.site->problem, row.at("message").get<std::string>());
    } else if (!is_dropped) {
      constexpr Seconds shortest{1e-9};  // The model takes logarithms.
      nominee.times[heat.number] = {
          .launch = std::max<Seconds>(Milliseconds(row.at("time_ms").get<double>()), shortest),
          .once = Milliseconds(row.at("prepare_ms").get<double>()),
          .threads = row.at("threads")};
    }
  }
}

void Surveyor::survey(std::span<const Site> sites, std::size_t first,
                      std::span<Nominee* const> nominees,
                      const std::function<void(const std::string&)>& on_progress) {
  constexpr int usual_passes = 2;
  constexpr int most_passes = 3;
  std::vector<Heat> heats;
  for (std::size_t at = first; at < sites.size(); ++at) {
    Heat heat{.site = &sites[at], .number = at};
    std::ranges::copy_if(nominees, std::back_inserter(heat.entrants),
                         [&](const Nominee* nominee) { return nominee->suits(sites[at].problem); });
    if (heat.entrants.empty()) continue;
    heat.digest = digest_of(heat);
    const std::optional<std::string> kept = store_->survey(heat.digest);
    heat.is_kept = kept && (!remeasures_ || measured_.contains(heat.digest));
    if (heat.is_kept) heat.rows = Json::parse(*kept);
    heats.push_back(std::move(heat));
  }
  for (int pass = 0; pass < most_passes; ++pass) {
    for (Heat& heat : heats) {
      if (heat.is_kept || (pass >= usual_passes && !heat.is_disturbed())) continue;
      on_progress(formatted("timing at {} shape {} of {}, pass {}",
                            heat.site->is_tuned ? "tuned" : "calibration", heat.number - first + 1,
                            sites.size() - first, pass + 1));
      run_pass(heat);
    }
  }
  for (Heat& heat : heats) {
    if (!heat.is_kept) {
      heat.rows = Json::parse(store_->keep_survey(heat.digest, dump(heat.rows), remeasures_));
    }
    measured_.insert(heat.digest);
    hand_out(heat);
  }
}

std::int64_t Surveyor::nominal_clock_hz(const DeviceInfo& device) {
  constexpr std::int64_t unknown_hz = 1'000'000'000;  // Then a cycle is a nanosecond.
  const Digest digest = Hasher().add("clock", device.id.backend, device.name).digest();
  return std::stoll(store_->keep_survey(
      digest, std::to_string(device.clock_hz > 0 ? device.clock_hz : unknown_hz), false));
}

}  // namespace burnish::bundle
