// Sees that a staged condition is bound to fail while some of its variables are still open, as
// `a * b * c <= 1024` is once a * b is 2048.
#pragma once

#include "expr/slots.hpp"

namespace burnish {

class Bounds {
 public:
  // `values` has each variable's. The staging and the slots must outlive it.
  Bounds(const Staging& staging, const Slots& slots,
         std::span<const std::span<const Value>> values);

  // With the slots filled up to that loop: a condition that no later values can meet, if one shows.
  std::optional<std::size_t> doomed_after(std::size_t loop);

 private:
  // Not a number, where nothing is known.
  struct Range {
    double low;
    double high;
  };
  struct Origin {
    std::size_t loop = 0;
    const Node* formula = nullptr;  // Null for a variable or a constant.
  };

  void watch(const Piece& check, const Node& node, std::size_t due);
  bool fails(const Node& node) const;
  Range range_of(const Node& node) const;
  Range range_of_slot(std::size_t slot) const;
  static bool rules_out(Comparison comparison, Range left, Range right);
  static Range combine(Operator operation, Range left, Range right);

  const Slots* slots_;
  std::vector<Range> variables_;
  std::vector<Origin> origins_;                     // Of each slot.
  std::vector<std::vector<const Piece*>> watched_;  // For each loop, later checks that it bears on.
  std::size_t loop_ = 0;
};

}  // namespace burnish
