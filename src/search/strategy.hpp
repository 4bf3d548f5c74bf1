// A Strategy chooses which configurations to try. It may be asked for many before it is told of
// any, and told in any order.
#pragma once

#include <memory>

#include "measure/trial.hpp"
#include "space/space.hpp"

namespace burnish {

class Strategy : public Pinned {
 public:
  // Never the same twice. Nothing, once none is left.
  virtual std::optional<Point> ask() = 0;
  // Also of trials that it did not ask for: the default, and those that the store holds.
  virtual void tell(const Point& /*point*/, const Trial& /*trial*/) {}
};

std::span<const std::string> strategy_names();
std::unique_ptr<Strategy> make_strategy(std::string_view name, const Space& space,
                                        std::uint64_t seed);

}  // namespace burnish
