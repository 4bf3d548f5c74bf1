#include "space/component.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/format.hpp"

namespace burnish {
namespace {

constexpr Effort effort_if_too_sparse{.steps = 400'000'000, .cells = 4'000'000};

constexpr std::uint64_t most_draws = 200'000;
constexpr std::uint64_t ample_hits = 10'000;  // For a standard error of 1%.
constexpr std::uint64_t fewest_hits = 20;

// A vast component can be counted only if its nodes merge, and that soon shows.
Effort effort_before_sampling(std::span<const Axis* const> axes) {
  Exact combinations = 1;
  for (const Axis* axis : axes) combinations *= static_cast<Exact>(axis->values.size());
  if (combinations > 1e11) return {.steps = 8'000'000, .cells = 1'000'000};
  return {.steps = 20'000'000, .cells = 4'000'000};
}

}  // namespace

Component::Component(std::span<const Axis* const> axes, std::span<const Expression> constraints,
                     const Scope& scope, const Checkpoint& checkpoint) {
  for (const Effort effort : {effort_before_sampling(axes), effort_if_too_sparse}) {
    Unfolded unfolded = unfold(axes, constraints, scope, effort, checkpoint);
    if (unfolded.undecided) Sieve(axes, constraints, scope).objection_to(*unfolded.undecided);
    rows_ = std::move(unfolded.diagram);
    removed_ = std::move(unfolded.removed);
    size_ = rows_.size();
    sieve_.reset();
    if (unfolded.is_complete) return;
    sieve_.emplace(axes, constraints, scope);
    if (estimate()) return;
  }
  constraints[std::ranges::max_element(removed_) - removed_.begin()].fail(formatted(
      "the parameters that this constraint connects have too many combinations to count, and "
      "fewer than 1 in {} of them are valid, which is too few to sample; list fewer values, or "
      "split it into constraints on fewer parameters",
      most_draws / fewest_hits));
}

void Component::pin(Positions row, std::span<const std::size_t> columns) {
  for (const std::size_t column : columns) {
    const std::uint32_t position = std::exchange(row[column], 0);
    rows_ = std::move(rows_).pinned(column, position);
    if (sieve_) sieve_->pin(column, position);
  }
  size_ = rows_.size();
  if (sieve_ && !estimate()) *this = Component(Diagram::of_rows(row.size(), {row}));
}

// False if valid rows are too rare to find by chance.
bool Component::estimate() {
  Random random(0);
  std::vector<Exact> objections(removed_.size());
  std::uint64_t draws = 0;
  std::uint64_t hits = 0;
  for (; draws < most_draws && hits < ample_hits; ++draws) {
    const auto objection = sieve_->objection_to(rows_.sample(random));
    if (objection) ++objections[*objection];
    if (!objection) ++hits;
  }
  const Exact rows_per_draw = rows_.size() / static_cast<Exact>(draws);
  for (std::size_t at = 0; at < removed_.size(); ++at) {
    removed_[at] += objections[at] * rows_per_draw;
  }
  size_ = std::round(static_cast<Exact>(hits) * rows_per_draw);
  return hits >= fewest_hits;
}

Positions Component::sample(Random& random) const {
  Positions row = rows_.sample(random);
  while (sieve_ && sieve_->objection_to(row)) row = rows_.sample(random);
  return row;
}

std::optional<Positions> Component::snap(Positions wanted) const {
  wanted = rows_.snap(std::move(wanted));
  if (sieve_ && sieve_->objection_to(wanted)) return std::nullopt;
  return wanted;
}

Positions Component::nearest_to_defaults() const {
  Positions row = rows_.nearest_to_zero();
  if (!sieve_ || !sieve_->objection_to(row)) return row;
  // The nearest cannot be known: take any, and put back each default that it can bear.
  Random random(0);
  row = sample(random);
  for (std::uint32_t& position : row) {
    const std::uint32_t drawn = std::exchange(position, 0);
    if (snap(row) != row) position = drawn;
  }
  return row;
}

}  // namespace burnish
