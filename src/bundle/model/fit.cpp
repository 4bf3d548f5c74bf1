#include "bundle/model/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bundle/model/corrections.hpp"
#include "bundle/model/rates.hpp"
#include "core/format.hpp"
#include "plan/resolve.hpp"
#include "runtime/shape.hpp"

namespace burnish::bundle {
namespace {

using runtime::BundledEntry;
using runtime::BundledTarget;

class ModelFitter {
 public:
  ModelFitter(const runtime::BundledRecipe& recipe, const BundledTarget& target)
      : target_(&target),
        clock_hz_(static_cast<double>(target.device.clock_hz)),
        samples_(target.entries.size()) {
    const Scope device(nullptr, device_values(target.device));
    for (std::size_t shape = 0; shape < target.shapes.size(); ++shape) {
      places_.push_back(place_of(recipe, target.shapes[shape].shape));
      const Scope scope(&device, values_of(recipe, target.shapes[shape].shape));
      for (std::size_t at = 0; at < samples_.size(); ++at) {
        const BundledEntry& entry = target.entries[at];
        if (entry.launch.seconds[shape] == 0) continue;
        samples_[at][shape] = {.work = work_of(entry, Scope(&scope, entry.program.parameters)),
                               .cycles = entry.launch.seconds[shape] * clock_hz_};
      }
    }
  }

  struct Model {
    std::vector<runtime::Rates> rates{};
    Smoothing smoothing{};
    std::vector<runtime::Correction> corrections{};
  };

  Model fit(const std::function<bool(std::size_t shape)>& is_used) const {
    const Latency latency = target_->device.is_host ? Latency::exposed : Latency::hidden_by_waves;
    Model model;
    std::vector<Residuals> residuals;
    for (std::size_t at = 0; at < samples_.size(); ++at) {
      const BundledEntry& entry = target_->entries[at];
      std::vector<WorkDone> used;
      for (const auto& [shape, sample] : samples_[at]) {
        if (is_used(shape)) used.push_back(sample);
      }
      model.rates.push_back(
          entry.cost && !used.empty() ? fit_rates(used, entry.rates.units, latency) : entry.rates);
      residuals.push_back({.has_formula = entry.cost.has_value()});
      for (const auto& [shape, sample] : samples_[at]) {
        if (is_used(shape)) {
          residuals.back().logs[shape] =
              std::log(entry.launch.seconds[shape] / by_formula(model, at, shape));
        }
      }
    }
    model.smoothing = choose_smoothing(places_, residuals);
    model.corrections = fit_corrections(places_, residuals, model.smoothing);
    return model;
  }

  // Each fold of the shapes is predicted by a model that was fitted without it.
  runtime::ModelError cross_validate() const {
    const std::size_t folds = std::min<std::size_t>(places_.size(), 8);
    std::vector<double> time_errors;
    std::vector<double> pick_losses;
    for (std::size_t fold = 0; fold < folds; ++fold) {
      const auto is_used = [&](std::size_t shape) { return shape % folds != fold; };
      const Model model = fit(is_used);
      const runtime::Atlas atlas(places_, model.smoothing.scales);
      for (std::size_t shape = fold; shape < places_.size(); shape += folds) {
        const std::vector<double> nearness = atlas.nearness(places_[shape]);
        std::map<double, double> by_estimate;  // The measured times.
        double best = HUGE_VAL;
        for (std::size_t at = 0; at < samples_.size(); ++at) {
          const auto was_fitted = [&](const auto& sample) { return is_used(sample.first); };
          if (!samples_[at].contains(shape) || std::ranges::none_of(samples_[at], was_fitted)) {
            continue;
          }
          const double measured = target_->entries[at].launch.seconds[shape];
          const double estimate = by_formula(model, at, shape) *
                                  model.corrections[at].factor_at(places_[shape], nearness);
          time_errors.push_back(std::abs(std::log(estimate / measured)));
          by_estimate.emplace(estimate, measured);
          best = std::min(best, measured);
        }
        if (!by_estimate.empty()) {
          pick_losses.push_back(std::log(by_estimate.begin()->second / best));
        }
      }
    }
    const auto mean = [](const std::vector<double>& logs) {
      return logs.empty() ? -1
                          : std::expm1(std::reduce(logs.begin(), logs.end()) /
                                       static_cast<double>(logs.size()));
    };
    return {.time = mean(time_errors), .pick = mean(pick_losses)};
  }

  const std::vector<runtime::Place>& places() const { return places_; }

 private:
  runtime::Work work_of(const BundledEntry& entry, const Scope& scope) const {
    runtime::Work work;
    for (const auto& [member, amount] : runtime::work_terms(entry.cost, target_->bytes)) {
      work.*member = static_cast<double>(amount.number(scope));
      if (!std::isfinite(work.*member) || work.*member < 0) {
        amount.fail(formatted("an amount of work must be 0 or more, not {}", work.*member));
      }
    }
    return work;
  }

  double by_formula(const Model& model, std::size_t entry, std::size_t shape) const {
    if (!target_->entries[entry].cost) return 1;
    return cycles_for(samples_[entry].at(shape).work, model.rates[entry]) / clock_hz_;
  }

  const BundledTarget* target_;
  double clock_hz_;
  std::vector<runtime::Place> places_;
  std::vector<std::map<std::size_t, WorkDone>> samples_;  // By entry, then shape.
};

}  // namespace

void fit_model(const runtime::BundledRecipe& recipe, BundledTarget& target,
               std::optional<runtime::ModelError> known_error) {
  const ModelFitter fitter(recipe, target);
  target.error = known_error ? *known_error : fitter.cross_validate();
  const ModelFitter::Model model = fitter.fit([](std::size_t) { return true; });
  target.scales = model.smoothing.scales;
  for (std::size_t at = 0; at < target.entries.size(); ++at) {
    BundledEntry& entry = target.entries[at];
    entry.rates = model.rates[at];
    entry.launch.correction = model.corrections[at];
    if (!entry.once) continue;
    Residuals once{.has_formula = false};
    for (std::size_t shape = 0; shape < target.shapes.size(); ++shape) {
      if (entry.once->seconds[shape] > 0) once.logs[shape] = std::log(entry.once->seconds[shape]);
    }
    entry.once->correction = fit_corrections(fitter.places(), {&once, 1}, model.smoothing).front();
  }
}

}  // namespace burnish::bundle
