// What earlier runs suggest about a kernel: where to start, and roughly how each place will score.
#pragma once

#include "search/history.hpp"
#include "search/model/features.hpp"

namespace burnish {

class Guide {
 public:
  // Precedents come fastest first, and there is at least one.
  Guide(std::span<const Precedent> precedents, const KernelSpace& space, const Features& features,
        const ModelSettings& settings, Random& random);

  std::span<const Positions> favourites() const { return favourites_; }  // Valid; fastest first.
  std::vector<float> scores_of_rows(std::span<const float> rows) const {
    return process_.predict_mean(rows);
  }

 private:
  std::vector<Positions> favourites_;
  GaussianProcess process_;
};

}  // namespace burnish
