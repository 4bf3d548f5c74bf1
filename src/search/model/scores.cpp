#include "search/model/scores.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace burnish {
namespace {

void standardize(std::vector<float>& values) {
  const auto count = static_cast<float>(values.size());
  const float mean = std::accumulate(values.begin(), values.end(), 0.0F) / count;
  for (float& value : values) value -= mean;
  const float deviation =
      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0F) / count);
  for (float& value : values) value = deviation > 1e-5F ? value / deviation : 0;
}

// Speeds within a few percent share their ranks, or noise among equals would look like a slope.
std::vector<float> soft_ranks(std::span<const float> logs) {
  constexpr float tie = 0.04F;
  std::vector<float> ranks;
  for (const float own : logs) {
    float& rank = ranks.emplace_back();
    for (const float other : logs) rank += std::clamp((own - other) / tie, -1.0F, 1.0F);
  }
  return ranks;
}

}  // namespace

double speed_of(std::optional<Milliseconds> time) {
  return time ? 1 / std::max(time->count(), 1e-9) : 0;
}

std::vector<float> scores_of(std::span<const double> speeds, const ModelSettings& settings) {
  const double fastest = speeds.empty() ? 0 : std::ranges::max(speeds);
  if (fastest == 0) return std::vector<float>(speeds.size());
  double slowest = fastest;
  for (const double speed : speeds) slowest = speed > 0 ? std::min(slowest, speed) : slowest;
  std::vector<float> logs;
  std::vector<float> scores;
  for (const double speed : speeds) {
    const double share = (speed > 0 ? speed : slowest * 0.9) / fastest;
    logs.push_back(static_cast<float>(std::log(share)));
    scores.push_back(static_cast<float>(std::pow(share, settings.emphasis)));
  }
  std::vector<float> ranks = soft_ranks(logs);
  standardize(ranks);
  standardize(scores);
  for (std::size_t at = 0; at < scores.size(); ++at) {
    scores[at] = std::lerp(scores[at], ranks[at], static_cast<float>(settings.rank_share));
  }
  standardize(scores);
  return scores;
}

std::vector<std::size_t> choose_modelled(std::size_t count, std::size_t most) {
  const std::size_t fastest = most / 3;
  std::vector<std::size_t> chosen(std::min(count, most));
  std::iota(chosen.begin(), chosen.end(), 0);
  for (std::size_t at = fastest; at < chosen.size(); ++at) {
    chosen[at] = fastest + (at - fastest) * (count - fastest) / (chosen.size() - fastest);
  }
  return chosen;
}

}  // namespace burnish
