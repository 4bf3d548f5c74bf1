#include "bundle/target.hpp"

#include <algorithm>

#include "bundle/conditions.hpp"
#include "bundle/describe.hpp"
#include "bundle/manifest/manifest.hpp"
#include "bundle/model/fit.hpp"
#include "bundle/nominate.hpp"
#include "bundle/survey.hpp"
#include "core/format.hpp"

namespace burnish::bundle {
namespace {

// Nominates, measures, chooses and checks, and starts again if a check demotes what was chosen.
class Election {
 public:
  Election(Workshop& workshop, Store& store, std::span<const Site> tuned,
           const TargetOptions& options)
      : options_(&options),
        tuned_(tuned),
        sites_(tuned.begin(), tuned.end()),
        vetter_(workshop, tuned, options.timeout, options.allows_unverified),
        nominator_(tuned, vetter_),
        surveyor_(workshop, store, options.timeout, options.remeasures) {
    vetter_.start_compiling_winners();
    for (std::size_t failures = SIZE_MAX; failures != failure_count();) {
      options.on_progress("screening the winners");
      nominate_and_survey();
      choose();
      failures = failure_count();
      std::vector<Nominee*> unvetted = chosen_;
      std::erase_if(unvetted, [](const Nominee* nominee) { return nominee->is_vetted; });
      vetter_.vet(unvetted, options.on_progress);
      if (failure_count() == failures) calibrate();
    }
    for (Nominee* nominee : chosen_) limit_to_branches_taken(*nominee, sites_);
  }

  std::span<const Site> sites() const { return sites_; }
  std::span<Nominee* const> chosen() const { return chosen_; }
  Surveyor& surveyor() { return surveyor_; }

  void report(TargetReport& report) const {
    report.nominees = all_.size();
    report.loss = loss_;
    for (const Nominee* nominee : chosen_) {
      if (nominee->restriction) {
        report.notes.push_back(
            formatted("{} is offered only for tuned shapes on which it passed: {}", nominee->name(),
                      *nominee->restriction));
      }
      for (const auto& [condition, why] : nominee->limits) {
        report.notes.push_back(
            formatted("{} is offered only where {}: {}", nominee->name(), condition, why));
      }
      if (nominee->needs_all_threads) {
        report.notes.push_back(
            formatted("{} is wrong with fewer threads than it asks for, so a launch that cannot "
                      "have them is refused",
                      nominee->name()));
      }
      report.notes.insert(report.notes.end(), nominee->why_held.begin(), nominee->why_held.end());
    }
    for (const Nominee* nominee : all_) {
      if (nominee->restriction && std::ranges::count(chosen_, nominee) == 0) {
        report.notes.push_back(
            formatted("{} is left out: {}", nominee->name(), *nominee->restriction));
      }
    }
    if (surveyor_.was_disturbed()) {
      report.notes.emplace_back(
          "the device was throttled or shared during some timings; --remeasure takes them again");
    }
  }

 private:
  std::size_t failure_count() const {
    std::size_t count = 0;
    for (const Nominee* nominee : all_) {
      count += nominee->failed_at.size() + (nominee->restriction ? 1 : 0);
    }
    return count;
  }

  void nominate_and_survey() {
    // A winner that fails now, because its source was edited, say, needs a successor.
    for (std::size_t failures = SIZE_MAX; failures != failure_count();) {
      nominator_.nominate();
      all_.clear();
      for (Nominee& nominee : nominator_.nominees()) all_.push_back(&nominee);
      failures = failure_count();
      surveyor_.survey(tuned_, 0, all_, options_->on_progress);
    }
  }

  Need need_at(std::size_t site, double share,
               const std::function<Seconds(const Nominee&, const Times&)>& time_of) const {
    Need need{.weight = share * tuned_[site].weight};
    for (const Nominee* nominee : all_) {
      need.times.push_back(
          nominee->serves(site) ? time_of(*nominee, nominee->times.at(site)).count() : 0);
    }
    return need;
  }

  // Beside a tuned shape the times are taken to be the same, and at the least, not to matter.
  void add_lesser_needs(std::size_t site, std::vector<Need>& needs) const {
    const auto has_once = [&](const Nominee* each) {
      return each->serves(site) && each->times.at(site).once > Seconds(0);
    };
    if (std::ranges::any_of(all_, has_once)) {
      needs.push_back(need_at(site, 0.25, [](const Nominee&, const Times& times) {
        return times.launch + times.once;
      }));
    }
    const auto serves = [](const Nominee& nominee, const std::optional<Site>& neighbour) {
      return neighbour && !nominee.restriction && nominee.suits(neighbour->problem) ? 1 : 0;
    };
    const Neighbours& neighbours = nominator_.neighbours_of(site);
    needs.push_back(need_at(site, 0.5, [&](const Nominee& nominee, const Times& times) {
      return times.launch * serves(nominee, neighbours.next);
    }));
    needs.push_back(need_at(site, 0, [&](const Nominee& nominee, const Times&) {
      return Seconds(serves(nominee, neighbours.least));
    }));
  }

  void choose() {
    constexpr std::size_t entries_for_each_domain = 8;
    std::vector<Need> needs;
    for (std::size_t site = 0; site < tuned_.size(); ++site) {
      needs.push_back(
          need_at(site, 1, [](const Nominee&, const Times& times) { return times.launch; }));
      if (std::ranges::max(needs.back().times) > 0) continue;
      const auto failed = std::ranges::find_if(
          all_, [&](const Nominee* each) { return each->failed_at.contains(site); });
      throw NoWinner(formatted("nothing that was tuned for {} passes its checks. {} fails: {}",
                               tuned_[site].label(), (*failed)->name(),
                               (*failed)->failed_at.at(site)));
    }
    for (std::size_t site = 0; site < tuned_.size(); ++site) add_lesser_needs(site, needs);

    std::set<std::string> domains;
    std::map<std::pair<std::string, std::string>, std::size_t> for_other_devices;  // One a kernel.
    for (std::size_t at = 0; at < all_.size(); ++at) {
      const Nominee& nominee = *all_[at];
      domains.insert(nominee.domain.text());
      if (nominee.is_for_another_device && !nominee.restriction) {
        for_other_devices[{nominee.configuration.kernel->name, nominee.domain.text()}] = at;
      }
    }
    std::vector<std::size_t> kept;
    kept.reserve(for_other_devices.size());
    for (const auto& [kernel, at] : for_other_devices) kept.push_back(at);
    const std::vector<std::size_t> places = cover(
        needs, kept, options_->most_entries.value_or(entries_for_each_domain * domains.size()));
    loss_ = loss_of(std::span(needs).first(tuned_.size()), places);
    chosen_.clear();
    for (const std::size_t at : places) chosen_.push_back(all_[at]);
  }

  // These are ragged and of every size, so they are a check as well.
  void calibrate() {
    std::vector<Nominee*> general = chosen_;
    std::erase_if(general, [](const Nominee* nominee) { return nominee->restriction.has_value(); });
    std::vector<std::set<std::string>> held(tuned_.size());
    for (std::size_t site = 0; site < tuned_.size(); ++site) {
      for (const Nominee* nominee : general) {
        if (nominee->serves(site)) held[site].insert(nominee->held.begin(), nominee->held.end());
      }
    }
    for (Nominee* nominee : all_) {
      nominee->times.erase(nominee->times.lower_bound(tuned_.size()), nominee->times.end());
    }
    sites_.resize(tuned_.size());
    const std::size_t count =
        options_->calibration_shapes.value_or(std::min<std::size_t>(4 * tuned_.size(), 64));
    const auto is_served = [&](const Site& site) {
      return std::ranges::any_of(general,
                                 [&](const Nominee* each) { return each->suits(site.problem); });
    };
    std::ranges::move(sites_between(tuned_, held, count, is_served), std::back_inserter(sites_));
    surveyor_.survey(sites_, tuned_.size(), general, options_->on_progress);
  }

  const TargetOptions* options_;
  std::span<const Site> tuned_;
  std::vector<Site> sites_;  // Those, and then the ones for calibration.
  Vetter vetter_;
  Nominator nominator_;
  Surveyor surveyor_;
  std::vector<Nominee*> all_;
  std::vector<Nominee*> chosen_;
  Loss loss_;
};

}  // namespace

TargetReport add_target(Workshop& workshop, Store& store, const Recipe& recipe,
                        const DeviceInfo& device, const TargetOptions& options,
                        runtime::BundledRecipe& described) {
  TargetReport report;
  const std::vector<Site> tuned = tuned_sites(store, recipe, device, options.filter, report.notes);
  if (tuned.empty()) {
    throw InputError({.file = store.path().string()},
                     formatted("has no winner of {} on {} to bundle{}{}", recipe.id, device.name,
                               report.notes.empty() ? "; tune it first" : ": ",
                               report.notes.empty() ? "" : report.notes.front()));
  }
  const bool is_verified = recipe.reference || std::ranges::none_of(tuned, [](const Site& site) {
                             return make_workload(site.problem).needs_reference();
                           });
  if (!is_verified && !options.allows_unverified) {
    throw InputError(
        "the winners were checked only against the default configuration; give the recipe a "
        "reference, or pass --unverified");
  }

  Election election(workshop, store, tuned, options);
  election.report(report);
  for (const ScalarSpec& scalar : recipe.scalars) {
    if (!scalar.range || recipe.has_known_answers()) {
      report.notes.push_back(formatted("scalar '{}' has {}, so only its default was checked",
                                       scalar.name,
                                       scalar.range ? "expected values to match" : "no range"));
    }
  }

  options.on_progress("fitting the model");
  runtime::BundledTarget target =
      describe_target(workshop, described, election.sites(), election.chosen());
  target.is_verified = is_verified;
  target.device.clock_hz = election.surveyor().nominal_clock_hz(device);
  fit_model(described, target);
  if (options.wants_manifest) {
    report.manifest = manifest_part(target, election.sites(), election.chosen());
  }
  described.targets.push_back(std::move(target));
  return report;
}

}  // namespace burnish::bundle
