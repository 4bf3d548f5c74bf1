#include "search/strategy.hpp"

#include <array>

#include "search/permutation.hpp"

namespace burnish {
namespace {

// Visits the whole space in an order that is fixed beforehand.
class Sweep final : public Strategy {
 public:
  Sweep(std::uint64_t size, std::optional<Permutation> order) : size_(size), order_(order) {}

  std::optional<std::uint64_t> ask() override {
    if (asked_ == size_) return std::nullopt;
    const std::uint64_t position = asked_++;
    return order_ ? order_->at(position) : position;
  }

 private:
  std::uint64_t size_;
  std::optional<Permutation> order_;
  std::uint64_t asked_ = 0;
};

}  // namespace

std::span<const std::string> strategy_names() {
  static const std::array<std::string, 2> names{"random", "exhaustive"};
  return names;
}

std::unique_ptr<Strategy> make_strategy(std::string_view name, const Space& space,
                                        std::uint64_t seed) {
  if (name == "exhaustive") return std::make_unique<Sweep>(space.size(), std::nullopt);
  if (name == "random") {
    return std::make_unique<Sweep>(space.size(), Permutation(space.size(), seed));
  }
  throw InputError({.file = "--strategy"}, unknown_name("strategy", name, strategy_names()));
}

}  // namespace burnish
