#include "search/strategy.hpp"

#include <array>

#include "space/walk.hpp"

namespace burnish {
namespace {

// Visits the whole space in an order that is fixed beforehand.
class Sweep final : public Strategy {
 public:
  Sweep(const Space& space, std::optional<std::uint64_t> seed) : walk_(space, seed) {}

  std::optional<Point> ask() override { return walk_.next(); }

 private:
  Walk walk_;
};

}  // namespace

std::span<const std::string> strategy_names() {
  static const std::array<std::string, 2> names{"random", "exhaustive"};
  return names;
}

std::unique_ptr<Strategy> make_strategy(std::string_view name, const Space& space,
                                        std::uint64_t seed) {
  if (name == "exhaustive") return std::make_unique<Sweep>(space, std::nullopt);
  if (name == "random") {
    return std::make_unique<Sweep>(space, seed);
  }
  throw InputError({.file = "--strategy"}, unknown_name("strategy", name, strategy_names()));
}

}  // namespace burnish
