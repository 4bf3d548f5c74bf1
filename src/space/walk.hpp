// Visits each valid configuration of a space once.
#pragma once

#include <unordered_set>

#include "space/permutation.hpp"
#include "space/space.hpp"

namespace burnish {

class Walk {
 public:
  // In order or, with a seed, in a uniformly random order. A space that is too large to count or to
  // number has no order, and is always walked at random. It must outlive the walk.
  Walk(const Space& space, std::optional<std::uint64_t> seed);

  std::optional<Point> next();

 private:
  std::optional<Point> draw();

  const Space* space_;
  bool is_numbered_;
  std::optional<Permutation> order_;
  std::uint64_t visited_ = 0;
  Random random_;
  std::unordered_set<std::uint64_t> drawn_;
};

}  // namespace burnish
