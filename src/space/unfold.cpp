#include "space/unfold.hpp"

#include <algorithm>

#include "expr/staging.hpp"

namespace burnish {
namespace {

// Together they bound the memory at about 150 MB.
constexpr std::size_t most_edges = 3'000'000;
constexpr std::size_t most_cells = 1'000'000;

using Slots = std::vector<const Value*>;  // Null where a piece could not be evaluated.

// The nodes of one layer. Each is known by what it carries in its slots.
class Frontier {
 public:
  explicit Frontier(std::span<const std::size_t> carried) : carried_(carried) {}

  std::size_t size() const { return nodes_.size(); }
  bool is_full() const { return cells_.size() > most_cells; }
  Exact paths_to(std::size_t node) const { return nodes_[node].paths; }
  bool is_undecided(std::size_t node) const { return nodes_[node].is_undecided; }

  void load(std::size_t node, Slots& slots) const {
    const std::optional<Value>* cell = cells_.data() + node * carried_.size();
    for (const std::size_t slot : carried_) {
      slots[slot] = *cell ? &**cell : nullptr;
      ++cell;
    }
  }

  std::uint32_t arrive(const Slots& slots, bool is_undecided, Exact paths) {
    std::uint64_t hash = is_undecided ? 1 : 0;
    for (const std::size_t slot : carried_) {
      hash = (hash + (slots[slot] == nullptr ? 0 : slots[slot]->hash())) * 0x9e3779b97f4a7c15;
    }
    const auto tag = static_cast<std::uint32_t>(scramble(hash));
    std::size_t bucket = tag & (table_.size() - 1);
    for (; table_[bucket] != vacant; bucket = (bucket + 1) & (table_.size() - 1)) {
      Node& node = nodes_[table_[bucket]];
      if (node.tag == tag && node.is_undecided == is_undecided && holds(table_[bucket], slots)) {
        node.paths += paths;
        return table_[bucket];
      }
    }
    const std::uint32_t node = table_[bucket] = static_cast<std::uint32_t>(size());
    nodes_.push_back({.paths = paths, .tag = tag, .is_undecided = is_undecided});
    for (const std::size_t slot : carried_) {
      if (cells_.emplace_back(); slots[slot] != nullptr) cells_.back() = *slots[slot];
    }
    if (2 * size() > table_.size()) grow();
    return node;
  }

 private:
  struct Node {
    Exact paths;
    std::uint32_t tag;
    bool is_undecided;
  };
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};

  bool holds(std::size_t node, const Slots& slots) const {
    const std::optional<Value>* cell = cells_.data() + node * carried_.size();
    return std::ranges::all_of(carried_, [&](std::size_t slot) {
      const std::optional<Value>& held = *cell++;
      return slots[slot] == nullptr ? !held : held && held->is_identical(*slots[slot]);
    });
  }

  void grow() {
    table_.assign(4 * table_.size(), vacant);
    for (std::uint32_t node = 0; node < size(); ++node) {
      std::size_t bucket = nodes_[node].tag & (table_.size() - 1);
      while (table_[bucket] != vacant) bucket = (bucket + 1) & (table_.size() - 1);
      table_[bucket] = node;
    }
  }

  std::span<const std::size_t> carried_;
  std::vector<Node> nodes_;
  std::vector<std::optional<Value>> cells_;
  std::vector<std::uint32_t> table_ = std::vector(16, vacant);
};

class Unfolder {
 public:
  Unfolder(std::span<const Axis* const> axes, std::span<const Expression> constraints,
           const Scope& scope, const Checkpoint& checkpoint)
      : axes_(axes),
        checkpoint_(checkpoint),
        result_{.removed = std::vector<Exact>(constraints.size())} {
    std::vector<std::string> names;
    for (const Axis* axis : axes) {
      names.push_back(axis->name);
      rows_below_ *= static_cast<Exact>(axis->values.size());
    }
    staging_ = stage(constraints, names, scope);
    results_.resize(staging_.slots.size());
  }

  Unfolded run(std::uint64_t most_steps) {
    Frontier frontier({});
    step(staging_.loops.front(), false, 1, frontier);
    while (layers_.size() < axes_.size() && frontier.size() > 0) {
      const std::size_t values = axes_[layers_.size()]->values.size();
      if (steps_ + frontier.size() * values > most_steps || !add_layer(frontier)) {
        return give_up();
      }
    }
    if (frontier.size() == 0) return std::move(result_);
    for (std::uint32_t node = 0; node < frontier.size() && !result_.undecided; ++node) {
      if (frontier.is_undecided(node)) result_.undecided = path_to(node);
    }
    if (!result_.undecided) result_.diagram = Diagram(std::move(layers_));
    return std::move(result_);
  }

 private:
  // Gives the node of `next` that the slots lead to, unless a constraint rules them out.
  std::optional<std::uint32_t> step(const Loop& loop, bool is_undecided, Exact paths,
                                    Frontier& next) {
    Slots& slots = staging_.slots;
    for (const auto& [syntax, constraint] : loop.checks) {
      try {
        if (evaluate(syntax, slots).truthy()) continue;
        result_.removed[constraint] += paths * rows_below_;
        return std::nullopt;
      } catch (const ValueError&) {
        is_undecided = true;
      }
    }
    for (const auto& [syntax, slot] : loop.results) {
      try {
        slots[slot] = &(results_[slot] = evaluate(syntax, slots));
      } catch (const ValueError&) {
        slots[slot] = nullptr;  // An error only if it is read: `a == 0 or 8 % a == 0`.
      }
    }
    return next.arrive(slots, is_undecided, paths);
  }

  // False if it takes too much memory.
  bool add_layer(Frontier& frontier) {
    const std::size_t depth = layers_.size();
    const std::vector<Value>& values = axes_[depth]->values;
    const Loop& loop = staging_.loops[depth + 1];
    const std::vector<Exact> removed_before = result_.removed;
    rows_below_ /= static_cast<Exact>(values.size());
    Layer layer;
    Frontier next(loop.carried);
    for (std::size_t node = 0; node < frontier.size(); ++node) {
      frontier.load(node, staging_.slots);
      for (std::uint32_t position = 0; position < values.size(); ++position) {
        if (++steps_ % 65536 == 0 && checkpoint_) checkpoint_();
        staging_.slots[depth] = &values[position];
        const auto target = step(loop, frontier.is_undecided(node), frontier.paths_to(node), next);
        if (target) layer.edges.push_back({.position = position, .target = *target});
      }
      layer.end_node();
      if (next.is_full() || edges_ + layer.edges.size() > most_edges) {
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
  const Checkpoint& checkpoint_;
  Staging staging_;
  std::vector<Value> results_;  // What the slots of the current loop point to.
  std::vector<Layer> layers_;
  Unfolded result_;
  Exact rows_below_ = 1;  // The combinations of the axes after the current one.
  std::uint64_t steps_ = 0;
  std::size_t edges_ = 0;
};

}  // namespace

Unfolded unfold(std::span<const Axis* const> axes, std::span<const Expression> constraints,
                const Scope& scope, std::uint64_t most_steps, const Checkpoint& checkpoint) {
  return Unfolder(axes, constraints, scope, checkpoint).run(most_steps);
}

}  // namespace burnish
