#include "space/diagram.hpp"

#include <algorithm>
#include <utility>

namespace burnish {

Diagram::Diagram(std::vector<Layer> layers)
    : layers_(std::move(layers)), rows_through_(layers_.size()) {
  std::vector<Exact> below{1};
  for (std::size_t depth = layers_.size(); depth-- > 0;) {
    auto& [edges, starts] = layers_[depth];
    std::vector<Exact> here(layers_[depth].nodes());
    rows_through_[depth].reserve(edges.size());
    std::uint32_t kept = 0;
    for (std::size_t node = 0; node < here.size(); ++node) {
      for (std::uint32_t at = std::exchange(starts[node], kept); at < starts[node + 1]; ++at) {
        if (below[edges[at].target] == 0) continue;
        rows_through_[depth].push_back(here[node] += below[edges[at].target]);
        edges[kept++] = edges[at];
      }
    }
    starts.back() = kept;
    edges.resize(kept);
    below = std::move(here);
  }
  size_ = below.empty() ? 0 : below.front();
}

Diagram Diagram::of_rows(std::size_t width, std::vector<Positions> rows) {
  if (rows.empty()) return {};
  std::ranges::sort(rows);
  std::vector<Layer> layers(width);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t shared =
        row == 0 ? 0 : std::ranges::mismatch(rows[row], rows[row - 1]).in1 - rows[row].begin();
    for (std::size_t depth = shared; depth < width; ++depth) {
      Layer& layer = layers[depth];
      if (row > 0 && depth > shared) layer.end_node();
      const auto target = static_cast<std::uint32_t>(depth + 1 < width ? layer.edges.size() : 0);
      layer.edges.push_back({.position = rows[row][depth], .target = target});
    }
  }
  for (Layer& layer : layers) layer.end_node();
  return Diagram(std::move(layers));
}

Diagram Diagram::pinned(std::size_t layer, std::uint32_t position) && {
  const auto& [edges, starts] = layers_[layer];
  Layer narrowed;
  for (std::size_t node = 0; node + 1 < starts.size(); ++node) {
    for (std::uint32_t at = starts[node]; at < starts[node + 1]; ++at) {
      if (edges[at].position == position) narrowed.edges.push_back({.target = edges[at].target});
    }
    narrowed.end_node();
  }
  layers_[layer] = std::move(narrowed);
  return Diagram(std::move(layers_));
}

std::size_t Diagram::edge_holding(std::size_t layer, std::uint32_t node, Exact rank) const {
  const auto first = rows_through_[layer].begin();
  const std::vector<std::uint32_t>& starts = layers_[layer].starts;
  return std::upper_bound(first + starts[node], first + starts[node + 1] - 1, rank) - first;
}

Positions Diagram::numbered(Exact index) const {
  Positions row(layers_.size());
  for (std::uint32_t depth = 0, node = 0; depth < row.size(); ++depth) {
    const std::size_t at = edge_holding(depth, node, index);
    if (at > layers_[depth].starts[node]) index -= rows_through_[depth][at - 1];
    row[depth] = layers_[depth].edges[at].position;
    node = layers_[depth].edges[at].target;
  }
  return row;
}

Positions Diagram::sample(Random& random) const {
  Positions row(layers_.size());
  for (std::uint32_t depth = 0, node = 0; depth < row.size(); ++depth) {
    const Exact rows = rows_through_[depth][layers_[depth].starts[node + 1] - 1];
    const Edge edge = layers_[depth].edges[edge_holding(depth, node, rows * random.between(0, 1))];
    row[depth] = edge.position;
    node = edge.target;
  }
  return row;
}

Positions Diagram::snap(Positions wanted) const {
  for (std::uint32_t depth = 0, node = 0; depth < wanted.size(); ++depth) {
    const auto& [edges, starts] = layers_[depth];
    const auto first = edges.begin() + starts[node];
    const std::int64_t goal = wanted[depth];
    auto edge = std::ranges::lower_bound(first, edges.begin() + starts[node + 1] - 1, goal, {},
                                         &Edge::position);
    if (edge != first && goal - edge[-1].position <= edge->position - goal) --edge;
    wanted[depth] = edge->position;
    node = edge->target;
  }
  return wanted;
}

Positions Diagram::nearest_to_zero() const {
  Positions row(layers_.size());
  if (snap(row) == row) return row;
  constexpr std::uint64_t cost_of_a_change = std::uint64_t{1} << 40;  // Above any sum.
  std::vector<std::vector<Edge>> choices(layers_.size());
  std::vector<std::uint64_t> below{0};
  for (std::size_t depth = layers_.size(); depth-- > 0;) {
    const auto& [edges, starts] = layers_[depth];
    std::vector<std::uint64_t> here(layers_[depth].nodes(), ~std::uint64_t{0});
    choices[depth].resize(here.size());
    for (std::size_t node = 0; node < here.size(); ++node) {
      for (std::uint32_t at = starts[node]; at < starts[node + 1]; ++at) {
        const auto [position, target] = edges[at];
        const std::uint64_t cost = below[target] + position + (position > 0 ? cost_of_a_change : 0);
        if (cost >= here[node]) continue;
        here[node] = cost;
        choices[depth][node] = edges[at];
      }
    }
    below = std::move(here);
  }
  for (std::uint32_t depth = 0, node = 0; depth < row.size(); ++depth) {
    row[depth] = choices[depth][node].position;
    node = choices[depth][node].target;
  }
  return row;
}

}  // namespace burnish
