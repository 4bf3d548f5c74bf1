// The shapes that break kernels: ones, primes, and either side of a tile.
#pragma once

#include "space/space.hpp"

namespace burnish::probe {

// A size for each dimension that is varied.
using Sizes = std::vector<std::int64_t>;

class EdgeShapes {
 public:
  // Borrows all three. `base` is the problem that the selection gives.
  EdgeShapes(const Selection& selection, const Problem& base, const Configuration& configuration);

  const std::vector<std::pair<std::string, std::string>>& held() const { return held_; }
  Sizes base_sizes() const;

  // At most so many, the smallest first. The same every time.
  std::vector<Sizes> choose(std::size_t most) const;
  // Valid shapes that are smaller in just that dimension, the smallest first.
  std::vector<Sizes> smaller_than(const Sizes& sizes, std::size_t axis) const;

  Selection selection_at(const Sizes& sizes, std::uint64_t seed) const;
  Problem problem_at(const Sizes& sizes, std::uint64_t seed) const;

 private:
  struct Axis {
    std::string name;
    std::int64_t base = 0;
    Sizes sizes{};            // Valid ones, the most telling first.
    std::int64_t ragged = 0;  // A few tiles and a part of one.
  };

  std::optional<std::string> why_held(const Dimension& dimension) const;
  void fill(std::size_t axis, const Dimension& dimension);
  std::vector<std::int64_t> grid_tiles(std::size_t axis) const;
  bool is_valid(const Sizes& sizes) const;
  Sizes draw(std::vector<Sizes>& untried, Random& random) const;

  const Selection* selection_;
  const Problem* base_;
  const Configuration* configuration_;
  std::map<std::string, std::string> pinned_names_;  // What may not change, and why.
  std::vector<std::pair<std::string, std::string>> held_;
  std::vector<Axis> axes_;
};

}  // namespace burnish::probe
