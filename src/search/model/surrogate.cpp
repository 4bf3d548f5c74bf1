#include "search/model/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace burnish {
namespace {

enum Output : std::uint8_t { score, failure, log_cost };

// All in units of a score.
constexpr float oddness_in_expectation = 0.6F;  // The trials can overrule this one,
constexpr float oddness_at_first = 20;          // and this one fades as one over their number.
constexpr float price_of_failure = 1;
constexpr float price_of_log_cost = 0.25F;

// A guide is trusted, and little else is explored, for about this many trials.
constexpr float guided_trials = 30;
constexpr float guide_in_expectation = 0.6F;
constexpr float guided_exploration = 1.4F;

// Each pending trial pushes the next further afield, so with many of them, up to half the proposals
// stay near the best instead.
constexpr float refining_exploration = 1;
bool should_refine(std::size_t pending, Random& random) {
  const auto count = static_cast<double>(pending);
  return pending > 0 && random.between(0, 1) < 0.5 * count / (count + 4);
}

float take_out_mean(std::vector<float>& values) {
  const float mean =
      std::accumulate(values.begin(), values.end(), 0.0F) / static_cast<float>(values.size());
  for (float& value : values) value -= mean;
  return mean;
}

// From zero to one: the slope of the scores on what the guide said of them, against the slope that
// is hoped for. It takes some evidence to overturn that hope.
float agreement_of(std::vector<float> said, std::span<const float> scores) {
  constexpr float hope = 6;
  take_out_mean(said);
  const float together =
      std::inner_product(said.begin(), said.end(), scores.begin(), hope * guide_in_expectation);
  const float alone = std::inner_product(said.begin(), said.end(), said.begin(), hope);
  return std::clamp(together / alone / guide_in_expectation, 0.0F, 1.0F);
}

// Early on, each trial can change the picture, and steps are cheap.
int steps_for(std::size_t new_trials, std::size_t modelled) {
  if (new_trials == 0) return 0;
  if (new_trials > 16) return 30;  // After a resume there is catching up to do.
  return std::clamp(static_cast<int>(160 / modelled), 1, 5);
}

}  // namespace

Surrogate::Surrogate(const Space& space, std::size_t kernel, const SearchOptions& options,
                     Random& random)
    : settings_(options.model),
      weighs_cost_(options.weighs_cost),
      features_(space.parts()[kernel], settings_),
      process_(features_.layout()) {
  const std::vector<Precedent> precedents = precedents_for(space, kernel, options.history);
  if (!precedents.empty()) {
    guide_.emplace(precedents, space.parts()[kernel], features_, settings_, random);
  }
}

std::span<const Positions> Surrogate::favourites() const {
  return guide_ ? guide_->favourites() : std::span<const Positions>();
}

std::vector<float> Surrogate::rows_of(std::span<const Positions> configurations) const {
  std::vector<float> rows;
  for (const Positions& positions : configurations) features_.append_row(positions, rows);
  return rows;
}

// Before any trial. The process models what the trials add to this.
std::vector<float> Surrogate::expected_scores(std::span<const Positions> configurations,
                                              std::span<const float> rows) const {
  std::vector<float> scores =
      trust_ > 0 ? guide_->scores_of_rows(rows) : std::vector<float>(configurations.size());
  const auto aversion = static_cast<float>(oddness_in_expectation * settings_.roundness);
  for (std::size_t at = 0; at < scores.size(); ++at) {
    scores[at] = guide_in_expectation * trust_ * scores[at] -
                 aversion * features_.oddness(configurations[at]);
  }
  return scores;
}

void Surrogate::update(const Evidence& evidence, Random& random) {
  trials_ = evidence.trials;
  std::vector<Positions> tried;
  std::vector<std::vector<float>> targets{evidence.scores, {}, {}};
  for (const Observation* observation : evidence.observations) {
    tried.push_back(observation->point.positions);
    targets[failure].push_back(observation->time ? 0 : 1);
    // Below some milliseconds, the tuner's own work is the cost.
    targets[log_cost].push_back(static_cast<float>(std::log(observation->cost.count() + 10)));
  }
  std::vector<float> rows = rows_of(tried);
  const float freshness = 1 / (1 + std::pow(static_cast<float>(trials_) / guided_trials, 4.0F));
  trust_ = guide_ && freshness > 0.01F
               ? freshness * agreement_of(guide_->scores_of_rows(rows), evidence.scores)
               : 0;
  exploration_ =
      should_refine(evidence.pending.size(), random)
          ? refining_exploration
          : std::lerp(static_cast<float>(settings_.exploration), guided_exploration, trust_);
  std::ranges::transform(targets[score], expected_scores(tried, rows), targets[score].begin(),
                         std::minus());
  offset_ = take_out_mean(targets[score]);
  take_out_mean(targets[log_cost]);
  take_out_mean(targets[failure]);

  process_.adapt(rows, targets[score],
                 steps_for(trials_ - std::exchange(adapted_at_, trials_), tried.size()), random);
  for (const Positions& positions : evidence.pending) features_.append_row(positions, rows);
  process_.condition(rows, targets);
}

std::vector<float> Surrogate::promise_of(std::span<const Positions> candidates) const {
  const std::vector<float> rows = rows_of(candidates);
  const auto [means, deviations] = process_.predict(rows);
  const auto aversion =
      static_cast<float>(oddness_at_first * settings_.roundness / static_cast<double>(trials_));
  std::vector<float> promises = expected_scores(candidates, rows);
  for (std::size_t at = 0; at < promises.size(); ++at) {
    promises[at] += offset_ + means[score][at] + exploration_ * deviations[at] -
                    aversion * features_.oddness(candidates[at]) -
                    price_of_failure * means[failure][at] -
                    (weighs_cost_ ? price_of_log_cost * means[log_cost][at] : 0);
  }
  return promises;
}

}  // namespace burnish
