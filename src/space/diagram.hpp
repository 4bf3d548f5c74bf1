// A set of rows as a layered graph: each path from the root is a row, and rows that can go on in
// the same ways share a node. It can be astronomically smaller than the rows that it holds.
#pragma once

#include <optional>
#include <span>

#include "core/element_type.hpp"
#include "space/point.hpp"

namespace burnish {

struct Edge {
  std::uint32_t position = 0;  // The row's entry in this layer.
  std::uint32_t target = 0;    // A node of the next layer; after the last, zero.
};

struct Layer {
  std::vector<Edge> edges{};             // By node, then by position.
  std::vector<std::uint32_t> starts{0};  // Of each node's edges, and then their end.

  std::size_t nodes() const { return starts.size() - 1; }
  void end_node() { starts.push_back(static_cast<std::uint32_t>(edges.size())); }
};

class Diagram {
 public:
  Diagram() = default;  // Empty.
  // Paths that lead nowhere are dropped. With no layers, it holds one row of no entries.
  explicit Diagram(std::vector<Layer> layers);
  static Diagram of_rows(std::size_t width, std::vector<Positions> rows);

  // The rows with that entry in that layer. It is renumbered to zero.
  Diagram pinned(std::size_t layer, std::uint32_t position) &&;

  Exact size() const { return size_; }
  Positions numbered(Exact index) const;  // In lexicographic order; exact up to 2^63 rows.
  Positions sample(Random& random) const;
  // Entry by entry, the nearest position that the earlier entries allow. A row gives itself.
  Positions snap(Positions wanted) const;
  // The row with the fewest entries that are not zero; of those, the one with the least sum.
  Positions nearest_to_zero() const;

 private:
  std::size_t edge_holding(std::size_t layer, std::uint32_t node, Exact rank) const;

  std::vector<Layer> layers_;
  std::vector<std::vector<Exact>> rows_through_;  // Each edge and its node's earlier ones.
  Exact size_ = 0;
};

}  // namespace burnish
