// Visits each valid configuration of a space once.
#pragma once

#include "space/permutation.hpp"
#include "space/space.hpp"

namespace burnish {

class Walk {
 public:
  // In order or, with a seed, in a uniformly random order. The space must outlive the walk.
  Walk(const Space& space, std::optional<std::uint64_t> seed);

  std::optional<Point> next();

 private:
  const Space* space_;
  std::optional<Permutation> order_;
  std::uint64_t visited_ = 0;
};

}  // namespace burnish
