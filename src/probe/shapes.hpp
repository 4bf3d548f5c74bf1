// The shapes that break kernels: ones, primes, and either side of a tile.
#pragma once

#include "space/space.hpp"

namespace burnish::probe {

// A size for each dimension that is varied. Then, for each choice that is, the position of an
// alternative; with none, they are as given.
using Sizes = std::vector<std::int64_t>;

// Added to the base's seed for these shapes, which puts them past the seeds' pass.
constexpr std::uint64_t first_edge_seed = 1000;

// Why a dimension is held if the recipe derives it.
constexpr std::string_view follows_from_others = "follows from others";

class EdgeShapes {
 public:
  // Borrows all three. `base` is the problem that the selection gives.
  EdgeShapes(const Selection& selection, const Problem& base, const Configuration& configuration);

  const std::vector<std::pair<std::string, std::string>>& held() const { return held_; }
  const std::vector<const Choice*>& varied_choices() const { return choices_; }
  Sizes base_sizes() const;
  // The given sizes, with that shape's alternatives.
  Problem given_problem_like(const Sizes& sizes) const;

  // At most so many, the smallest first. The same every time.
  std::vector<Sizes> choose(std::size_t most) const;
  // Valid shapes that are smaller in just that dimension, the smallest first. For a choice, the
  // given alternative counts as the smallest.
  std::vector<Sizes> smaller_than(const Sizes& sizes, std::size_t axis) const;

  // Of these shapes' seeds, one in four puts ranged scalars at their low ends, and one at the high.
  Selection selection_at(const Sizes& sizes, std::uint64_t seed) const;
  Problem problem_at(const Sizes& sizes, std::uint64_t seed) const;

 private:
  struct Axis {
    std::string name;
    std::int64_t base = 0;
    std::int64_t multiple = 1;
    Sizes sizes{};            // Valid ones, the most telling first.
    std::int64_t ragged = 0;  // A few tiles and a part of one.
    std::int64_t whole = 0;   // Just those tiles.

    // Such as a gap between rows, or a batch: it is given as none or one, and is seldom large.
    bool is_minor() const { return base <= 1; }
  };

  std::optional<std::string> why_held(const Dimension& dimension) const;
  void fill(std::size_t axis, const Dimension& dimension);
  std::vector<std::int64_t> grid_tiles(std::size_t axis) const;
  std::vector<Sizes> at_thresholds() const;
  std::optional<std::int64_t> last_before_change(std::size_t axis,
                                                 std::span<const Expression> factors,
                                                 std::int64_t limit) const;
  Scope scope_at(const Sizes& sizes) const;  // Far quicker than a problem's, and unchecked.
  bool is_valid(const Sizes& sizes) const;
  Sizes draw(std::vector<Sizes>& untried, Random& random) const;
  std::vector<Sizes> choose_sizes(std::size_t most) const;
  Sizes given_alternatives() const;
  void deal_alternatives(std::vector<Sizes>& shapes, std::size_t most) const;

  // In costed_shapes.cpp.
  bool is_costed() const;
  bool is_cheap(const Sizes& sizes) const;
  Sizes made_cheap(Sizes sizes) const;
  Sizes draw_cheap(std::size_t lead, std::vector<Sizes>& untried, Random& random) const;

  // In branch_shapes.cpp.
  std::optional<bool> side_taken(const Expression& when, const Sizes& sizes) const;
  std::vector<Sizes> variants_for(const Expression& when, const Sizes& sizes) const;
  bool may_replace(const Sizes& old, const Sizes& variant, const std::vector<Sizes>& shapes) const;
  void take_side(const Expression& when, bool side, std::vector<Sizes>& shapes,
                 std::size_t most) const;
  void take_missing_sides(std::vector<Sizes>& shapes, std::size_t most) const;

  const Selection* selection_;
  const Problem* base_;
  const Configuration* configuration_;
  std::map<std::string, std::string> pinned_names_;  // What may not change, and why.
  std::vector<std::pair<std::string, std::string>> held_;
  std::vector<Axis> axes_;
  std::vector<const Choice*> choices_;
};

}  // namespace burnish::probe
