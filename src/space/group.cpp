#include "space/group.hpp"

#include <algorithm>
#include <numeric>

#include "core/format.hpp"

namespace burnish {

// Depth first, trying each constraint as soon as its parameters have values.
class Group::Walk {
 public:
  Walk(Group& group, std::span<const Axis> axes, std::span<const Expression> constraints,
       const Scope& outer, const Checkpoint& checkpoint)
      : group_(group),
        checkpoint_(checkpoint),
        axes_(axes),
        constraints_(constraints),
        scope_(&outer),
        row_(axes.size()),
        due_(axes.size() + 1),
        leaves_below_(axes.size() + 1, 1) {
    for (const Axis& axis : axes) slots_.push_back(&scope_.set(axis.name, Value()));
    for (std::size_t depth = axes.size(); depth-- > 0;) {
      leaves_below_[depth] =
          leaves_below_[depth + 1] * static_cast<Exact>(axes[depth].values.size());
    }
    for (std::size_t index = 0; index < constraints.size(); ++index) {
      bindings_.push_back(constraints[index].bind(scope_));
      std::size_t depth = axes.size();
      while (depth > 0 && !constraints[index].mentions(axes[depth - 1].name)) --depth;
      due_[depth].push_back(index);
    }
  }

  // `error` is a constraint's failure to evaluate, which counts only if no other rules the row out.
  void visit(std::size_t depth, std::exception_ptr error) {
    if (++visits_ > max_group_visits || group_.cells_.size() > max_group_cells) refuse_size();
    if (checkpoint_ && visits_ % 65536 == 0) checkpoint_();
    for (const std::size_t index : due_[depth]) {
      try {
        if (constraints_[index].evaluate(bindings_[index]).truthy()) continue;
        group_.removed_[index] += leaves_below_[depth];
        return;
      } catch (const InputError&) {
        if (!error) error = std::current_exception();
      }
    }
    if (depth == axes_.size()) {
      if (error) std::rethrow_exception(error);
      group_.cells_.insert(group_.cells_.end(), row_.begin(), row_.end());
      ++group_.size_;
      return;
    }
    for (row_[depth] = 0; row_[depth] < axes_[depth].values.size(); ++row_[depth]) {
      *slots_[depth] = axes_[depth].values[row_[depth]];
      visit(depth + 1, error);
    }
  }

  // The levels that no constraint prunes are certain to be walked in full.
  void refuse_if_hopeless() const {
    const auto first_due = std::ranges::find_if(due_, [](const auto& due) { return !due.empty(); });
    if (first_due == due_.end()) return;
    if (leaves_below_[0] / leaves_below_[first_due - due_.begin()] > max_group_visits) {
      refuse_size();
    }
  }

 private:
  [[noreturn]] void refuse_size() const {
    constraints_.front().fail(
        formatted("the parameters that this constraint connects have {:.3g} combinations, too many "
                  "to walk; the limit is {} steps",
                  leaves_below_[0], max_group_visits));
  }

  Group& group_;
  const Checkpoint& checkpoint_;
  std::span<const Axis> axes_;
  std::span<const Expression> constraints_;
  Scope scope_;
  std::vector<Value*> slots_;
  std::vector<Expression::Bindings> bindings_;
  std::vector<std::uint32_t> row_;
  std::vector<std::vector<std::size_t>> due_;  // The constraints to try at each depth.
  std::vector<Exact> leaves_below_;
  std::uint64_t visits_ = 0;
};

Group::Group(std::span<const Axis> axes, std::span<const Expression> constraints,
             const Scope& scope, const Checkpoint& checkpoint)
    : width_(axes.size()), removed_(constraints.size()) {
  Walk walk(*this, axes, constraints, scope, checkpoint);
  walk.refuse_if_hopeless();
  walk.visit(0, nullptr);
}

Group::Group(std::size_t width, std::vector<std::vector<std::uint32_t>> rows) : width_(width) {
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  for (const auto& row : rows) cells_.insert(cells_.end(), row.begin(), row.end());
  size_ = rows.size();
}

std::optional<std::uint64_t> Group::find(Row wanted) const {
  std::uint64_t low = 0;
  for (std::uint64_t high = size_; low < high;) {
    const std::uint64_t middle = std::midpoint(low, high);
    if (std::ranges::lexicographical_compare(row(middle), wanted)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < size_ && std::ranges::equal(row(low), wanted) ? std::optional(low) : std::nullopt;
}

std::uint64_t Group::nearest_to_defaults() const {
  const auto distance = [&](std::uint64_t index) {
    const Row positions = row(index);
    return std::pair(std::ssize(positions) - std::ranges::count(positions, 0U),
                     std::accumulate(positions.begin(), positions.end(), std::uint64_t{0}));
  };
  std::uint64_t nearest = 0;
  for (std::uint64_t index = 1; index < size_; ++index) {
    if (distance(index) < distance(nearest)) nearest = index;
  }
  return nearest;
}

}  // namespace burnish
