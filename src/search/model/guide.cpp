#include "search/model/guide.hpp"

#include "search/model/scores.hpp"

namespace burnish {

Guide::Guide(std::span<const Precedent> precedents, const KernelSpace& space,
             const Features& features, const ModelSettings& settings, Random& random)
    : process_(features.layout()) {
  constexpr int steps = 25;
  std::vector<float> rows;
  std::vector<double> speeds;
  for (const std::size_t at :
       choose_modelled(precedents.size(), most_modelled + most_modelled / 4)) {
    const auto& [positions, speed] = precedents[at];
    features.append_row(positions, rows);
    speeds.push_back(speed);
    if (auto valid = space.snap(positions); valid && speed > 0) {
      favourites_.push_back(std::move(*valid));
    }
  }
  const std::vector<std::vector<float>> targets{scores_of(speeds, settings)};
  process_.adapt(rows, targets.front(), steps, random);
  process_.condition(rows, targets);
}

}  // namespace burnish
