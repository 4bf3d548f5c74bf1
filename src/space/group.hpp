// The valid combinations of parameters that constraints connect. Groups are independent of each
// other, so a kernel's space is their product, which is never stored.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "expr/expression.hpp"

namespace burnish {

constexpr std::uint64_t max_group_visits = 100'000'000;
constexpr std::size_t max_group_cells = 100'000'000;  // Combinations times parameters.

struct Axis {
  std::string name{};
  std::vector<Value> values{};
};

// Called now and then during a long count. It may throw, to end it.
using Checkpoint = std::function<void()>;

// For each axis of a group, the position of a value.
using Row = std::span<const std::uint32_t>;

class Group {
 public:
  Group(std::span<const Axis> axes, std::span<const Expression> constraints, const Scope& scope,
        const Checkpoint& checkpoint);
  Group(std::size_t width, std::vector<std::vector<std::uint32_t>> rows);

  std::uint64_t size() const { return size_; }
  Row row(std::uint64_t index) const { return Row(cells_).subspan(index * width_, width_); }
  std::optional<std::uint64_t> find(Row wanted) const;

  // The row with the fewest values that are not their axis's first; of those, the least far down.
  std::uint64_t nearest_to_defaults() const;

  // For each constraint, the combinations that it was the first to rule out.
  std::span<const Exact> removed() const { return removed_; }

 private:
  class Walk;

  std::size_t width_;
  std::uint64_t size_ = 0;
  std::vector<std::uint32_t> cells_;  // Rows, in lexicographic order.
  std::vector<Exact> removed_;
};

}  // namespace burnish
