#include "space/unfold.hpp"

#include <algorithm>

#include "expr/bounds.hpp"
#include "space/frontier.hpp"

namespace burnish {
namespace {

// With the effort's cells, they bound the memory at about 200 MB.
constexpr std::size_t most_edges = 3'000'000;
constexpr std::size_t most_other_values = 300'000;  // That are not integers.

// One more slot, carried to the end, says whether some constraint could not be evaluated.
Staging stage_for(std::span<const Axis* const> axes, std::span<const Expression> constraints,
                  const Scope& scope) {
  std::vector<std::string> names;
  for (const Axis* axis : axes) names.push_back(axis->name);
  Staging staging = stage(constraints, names, scope);
  for (Loop& loop : staging.loops) loop.carried.push_back(staging.slots.size());
  staging.slots.push_back(nullptr);
  return staging;
}

std::vector<std::span<const Value>> values_on(std::span<const Axis* const> axes) {
  std::vector<std::span<const Value>> values;
  for (const Axis* axis : axes) values.emplace_back(axis->values);
  return values;
}

class Unfolder {
 public:
  Unfolder(std::span<const Axis* const> axes, std::span<const Expression> constraints,
           const Scope& scope, Effort effort, const Checkpoint& checkpoint)
      : axes_(axes),
        effort_(effort),
        checkpoint_(checkpoint),
        staging_(stage_for(axes, constraints, scope)),
        slots_(staging_.slots),
        bounds_(staging_, slots_, values_on(axes)),
        undecided_(slots_[staging_.slots.size() - 1]),
        result_{.removed = std::vector<Exact>(constraints.size())} {
    for (const Axis* axis : axes) rows_below_ *= static_cast<Exact>(axis->values.size());
  }

  Unfolded run() {
    Frontier frontier(staging_.loops.front().carried, 1);
    undecided_ = 0;
    if (passes(staging_.loops.front(), rows_below_)) frontier.arrive(slots_, 1);
    while (layers_.size() < axes_.size() && frontier.size() > 0) {
      const std::size_t values = axes_[layers_.size()]->values.size();
      if (steps_ + frontier.living() * values > effort_.steps || !add_layer(frontier)) {
        return give_up();
      }
    }
    for (std::uint32_t node = 0; node < frontier.size(); ++node) {
      frontier.load(node, slots_);
      if (undecided_ != 0) result_.undecided = path_to(node);
    }
    if (frontier.size() > 0 && !result_.undecided) result_.diagram = Diagram(std::move(layers_));
    return std::move(result_);
  }

 private:
  // If so, the slots are ready for the next layer. If not, that many rows are ruled out.
  bool passes(const Loop& loop, const Exact& rows) {
    for (const Piece& check : loop.checks) {
      const std::optional<bool> holds = slots_.decide(check);
      if (!holds) undecided_ = 1;
      if (holds.value_or(true)) continue;
      result_.removed[check.target] += rows;
      return false;
    }
    for (const Piece& result : loop.results) slots_.fill(result);
    return true;
  }

  void expand(const Frontier& frontier, std::size_t node, std::span<const Code> codes, Layer& layer,
              Frontier& next) {
    const std::size_t depth = layers_.size();
    frontier.load(node, slots_);
    const Code was_undecided = undecided_;
    const Exact rows = frontier.paths_to(node) * rows_below_;
    for (std::uint32_t position = 0; position < codes.size(); ++position) {
      if (++steps_ % 65536 == 0 && checkpoint_) checkpoint_();
      slots_[depth] = codes[position];
      undecided_ = was_undecided;
      if (!passes(staging_.loops[depth + 1], rows)) continue;
      const std::size_t known = next.size();
      const std::uint32_t target = next.arrive(slots_, frontier.paths_to(node));
      if (target == known) {
        if (const auto constraint = bounds_.doomed_after(depth + 1)) {
          next.condemn(target, *constraint);
        }
      }
      if (const auto constraint = next.doom_of(target)) {
        result_.removed[*constraint] += rows;
      } else {
        layer.edges.push_back({.position = position, .target = target});
      }
    }
  }

  // False if it takes too much memory.
  bool add_layer(Frontier& frontier) {
    const std::size_t depth = layers_.size();
    std::vector<Code> codes;
    for (const Value& value : axes_[depth]->values) codes.push_back(slots_.encode(value));
    const Loop& loop = staging_.loops[depth + 1];
    const std::vector<Exact> removed_before = result_.removed;
    const std::size_t table_limit = slots_.table_size() + most_other_values;
    const std::size_t room = std::min(frontier.size() * codes.size(), most_edges);
    rows_below_ /= static_cast<Exact>(codes.size());
    Layer layer;
    layer.edges.reserve(room);
    Frontier next(loop.carried, std::min(room, effort_.cells / loop.carried.size()));
    for (std::size_t node = 0; node < frontier.size(); ++node) {
      if (!frontier.doom_of(node)) expand(frontier, node, codes, layer, next);
      layer.end_node();
      if (next.cells() > effort_.cells || edges_ + layer.edges.size() > most_edges ||
          slots_.table_size() > table_limit) {
        result_.removed = removed_before;
        return false;
      }
    }
    edges_ += layer.edges.size();
    layers_.push_back(std::move(layer));
    frontier = std::move(next);
    return true;
  }

  Unfolded give_up() {
    if (!layers_.empty()) {
      for (Edge& edge : layers_.back().edges) edge.target = 0;
    }
    for (const Axis* axis : axes_.subspan(layers_.size())) {
      Layer& layer = layers_.emplace_back();
      for (std::uint32_t at = 0; at < axis->values.size(); ++at) {
        layer.edges.push_back({.position = at});
      }
      layer.end_node();
    }
    result_.diagram = Diagram(std::move(layers_));
    result_.is_complete = false;
    return std::move(result_);
  }

  Positions path_to(std::uint32_t node) const {
    Positions row(layers_.size());
    for (std::size_t depth = row.size(); depth-- > 0;) {
      const auto& [edges, starts] = layers_[depth];
      const auto edge = std::ranges::find(edges, node, &Edge::target);
      row[depth] = edge->position;
      node = std::ranges::upper_bound(starts, edge - edges.begin()) - starts.begin() - 1;
    }
    return row;
  }

  std::span<const Axis* const> axes_;
  Effort effort_;
  const Checkpoint& checkpoint_;
  Staging staging_;
  Slots slots_;
  Bounds bounds_;
  Code& undecided_;
  std::vector<Layer> layers_;
  Unfolded result_;
  Exact rows_below_ = 1;  // The combinations of the axes after the current one.
  std::uint64_t steps_ = 0;
  std::size_t edges_ = 0;
};

}  // namespace

Unfolded unfold(std::span<const Axis* const> axes, std::span<const Expression> constraints,
                const Scope& scope, Effort effort, const Checkpoint& checkpoint) {
  return Unfolder(axes, constraints, scope, effort, checkpoint).run();
}

}  // namespace burnish
