// Random and exhaustive search: the whole space, in an order that is fixed beforehand.
#include "search/makers.hpp"

namespace burnish {
namespace {

class Sweep final : public Strategy {
 public:
  Sweep(const Space& space, std::optional<std::uint64_t> seed) : Strategy(space, seed) {}
  bool learns() const override { return false; }

 protected:
  std::optional<Point> propose() override { return any_unmet(); }
};

}  // namespace

std::unique_ptr<Strategy> make_random_search(const Space& space, const SearchOptions& options) {
  return std::make_unique<Sweep>(space, options.seed);
}

std::unique_ptr<Strategy> make_exhaustive_search(const Space& space,
                                                 const SearchOptions& /*options*/) {
  return std::make_unique<Sweep>(space, std::nullopt);
}

}  // namespace burnish
