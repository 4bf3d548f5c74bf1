// The valid combinations of parameters that constraints connect. Components are independent of each
// other, so a kernel's space is their product, which is never stored.
#pragma once

#include "space/sieve.hpp"
#include "space/unfold.hpp"

namespace burnish {

class Component {
 public:
  Component(std::span<const Axis* const> axes, std::span<const Expression> constraints,
            const Scope& scope, const Checkpoint& checkpoint);
  explicit Component(Diagram rows) : rows_(std::move(rows)), size_(rows_.size()) {}

  // If not, there were too many to count: `size` and `removed` are estimates from a sample.
  bool is_counted() const { return !sieve_; }
  Exact size() const { return size_; }
  // For each constraint, the combinations that it was the first to rule out.
  std::span<const Exact> removed() const { return removed_; }

  Positions numbered(Exact index) const { return rows_.numbered(index); }  // If it is counted.
  Positions sample(Random& random) const;
  std::optional<Positions> snap(Positions wanted) const;
  // The row with the fewest values that are not their axis's first; of those, the least far down.
  Positions nearest_to_defaults() const;

  // Keeps the rows that agree with a valid one in those columns, whose positions become zero.
  void pin(Positions row, std::span<const std::size_t> columns);

 private:
  bool estimate();

  Diagram rows_;  // With a sieve, more than are valid.
  std::optional<Sieve> sieve_;
  Exact size_ = 0;
  std::vector<Exact> removed_;
};

}  // namespace burnish
