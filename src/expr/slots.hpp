// The values that staged pieces read and fill, each held as one word, so that a space can store and
// compare millions of them.
#pragma once

#include <deque>
#include <unordered_map>

#include "expr/staging.hpp"

namespace burnish {

// Nearly every integer is its own code. Any other value has a number in a table. Two values have
// one code just if no expression can tell them apart.
using Code = std::int64_t;

class Slots {
 public:
  explicit Slots(std::span<const Value* const> initial);  // Null where there is none yet.

  Code& operator[](std::size_t slot) { return codes_[slot]; }
  double number_in(std::size_t slot) const;  // Or NaN.
  Code encode(const Value& value);
  std::size_t table_size() const { return table_.size(); }

  // Nothing, if it cannot be evaluated.
  std::optional<bool> decide(const Piece& check);
  // If it cannot be evaluated, that is an error only when the slot is read: `a == 0 or 8 % a == 0`.
  void fill(const Piece& result);

 private:
  std::optional<Value> evaluate_in_full(const Piece& piece);

  std::vector<Code> codes_;
  std::deque<Value> table_;
  std::unordered_map<std::string, Code> codes_by_repr_;
  std::vector<Value> integers_;  // Room for those that a full evaluation reads.
  std::vector<const Value*> values_;
};

}  // namespace burnish
