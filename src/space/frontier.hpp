// The nodes of one layer of a diagram that is being built. Each is known by the codes it carries.
#pragma once

#include <algorithm>

#include "core/random.hpp"
#include "expr/slots.hpp"

namespace burnish {

class Frontier {
 public:
  // Borrows the list of slots. `most_nodes` only saves copying as it grows.
  Frontier(std::span<const std::size_t> carried, std::size_t most_nodes) : carried_(carried) {
    cells_.reserve(most_nodes * carried.size());
    paths_.reserve(most_nodes);
  }

  std::size_t size() const { return paths_.size(); }
  std::size_t cells() const { return cells_.size(); }
  Exact paths_to(std::size_t node) const { return paths_[node]; }

  // A node is kept even so, so that it is judged only once.
  void condemn(std::size_t node, std::size_t constraint) {
    dooms_[node] = static_cast<std::uint16_t>(constraint + 1);
  }
  std::optional<std::size_t> doom_of(std::size_t node) const {
    return dooms_[node] == 0 ? std::nullopt : std::optional<std::size_t>(dooms_[node] - 1);
  }
  std::size_t living() const { return std::ranges::count(dooms_, 0); }

  void load(std::size_t node, Slots& slots) const {
    const Code* cell = cells_of(node);
    for (const std::size_t slot : carried_) slots[slot] = *cell++;
  }

  // Gives the node that the slots now stand for, which so many more paths reach.
  std::uint32_t arrive(Slots& slots, Exact paths) {
    const auto code_at = [&](std::size_t at) { return slots[carried_[at]]; };
    std::size_t bucket = bucket_of(code_at);
    for (; table_[bucket] != vacant; bucket = after(bucket)) {
      const Code* cell = cells_of(table_[bucket]);
      std::size_t same = 0;
      while (same < carried_.size() && cell[same] == code_at(same)) ++same;
      if (same < carried_.size()) continue;
      paths_[table_[bucket]] += paths;
      return table_[bucket];
    }
    const std::uint32_t node = table_[bucket] = static_cast<std::uint32_t>(size());
    paths_.push_back(paths);
    dooms_.push_back(0);
    for (const std::size_t slot : carried_) cells_.push_back(slots[slot]);
    if (2 * size() > table_.size()) grow();
    return node;
  }

 private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};

  const Code* cells_of(std::size_t node) const { return cells_.data() + node * carried_.size(); }
  std::size_t after(std::size_t bucket) const { return (bucket + 1) & (table_.size() - 1); }

  template <class CodeAt>
  std::size_t bucket_of(CodeAt code_at) const {
    std::uint64_t hash = 0;
    for (std::size_t at = 0; at < carried_.size(); ++at) {
      hash = (hash + code_at(at)) * 0x9e3779b97f4a7c15;
    }
    return scramble(hash) & (table_.size() - 1);
  }

  void grow() {
    table_.assign(4 * table_.size(), vacant);
    for (std::uint32_t node = 0; node < size(); ++node) {
      std::size_t bucket = bucket_of([&](std::size_t at) { return cells_of(node)[at]; });
      while (table_[bucket] != vacant) bucket = after(bucket);
      table_[bucket] = node;
    }
  }

  std::span<const std::size_t> carried_;
  std::vector<Code> cells_;
  std::vector<Exact> paths_;
  std::vector<std::uint16_t> dooms_;
  std::vector<std::uint32_t> table_ = std::vector(16, vacant);
};

}  // namespace burnish
