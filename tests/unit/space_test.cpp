#include <set>

#include "core/format.hpp"
#include "space/walk.hpp"
#include "support.hpp"

namespace burnish {
namespace {

Kernel random_kernel(Random& random) {
  Kernel kernel{.name = "k"};
  const std::uint64_t count = 1 + random.below(4);
  for (std::uint64_t axis = 0; axis < count; ++axis) {
    kernel.parameters.push_back(
        {.name = formatted("p{}", axis),
         .values = {Expression(formatted("range({}, 0, -1)", 1 + random.below(5)), {})}});
  }
  for (std::uint64_t left = random.below(4); left > 0; --left) {
    kernel.constraints.emplace_back(
        formatted("(p{} + {} * p{}) % {}", random.below(count), random.below(3),
                  random.below(count), 2 + random.below(3)),
        Location());
  }
  return kernel;
}

std::set<std::string> valid_by_brute_force(const Kernel& kernel) {
  Kernel unconstrained = kernel;
  unconstrained.constraints.clear();
  const KernelSpace all(unconstrained, Scope());
  std::set<std::string> valid;
  for (std::uint64_t index = 0; index < all.size(); ++index) {
    const Scope scope(nullptr, all.values_at(all.numbered(index)));
    if (std::ranges::all_of(kernel.constraints,
                            [&](const Expression& each) { return each.holds(scope); })) {
      valid.insert(format_assignments(all.values_at(all.numbered(index))));
    }
  }
  return valid;
}

TEST(Space, HoldsExactlyWhatTheConstraintsAllow) {
  for_each_seed(200, [](Random& random) {
    const Kernel kernel = random_kernel(random);
    const KernelSpace space(kernel, Scope());
    std::set<std::string> listed;
    for (std::uint64_t index = 0; index < space.size(); ++index) {
      listed.insert(format_assignments(space.values_at(space.numbered(index))));
      ASSERT_EQ(space.find(space.values_at(space.numbered(index))), space.numbered(index));
    }
    EXPECT_EQ(listed, valid_by_brute_force(kernel));
    EXPECT_EQ(listed.size(), space.size());
    auto accounted = space.size();
    for (const Exact removed : space.removed()) accounted += removed;
    EXPECT_EQ(accounted, space.cartesian());
  });
}

TEST(Permutation, StartsAnywhereWithEqualChance) {
  std::array<int, 10> firsts{};
  for (std::uint64_t seed = 0; seed < 10'000; ++seed) {
    ++firsts.at(Permutation(firsts.size(), seed).at(0));
  }
  for (const int count : firsts) EXPECT_NEAR(count, 1000, 130);
}

}  // namespace
}  // namespace burnish
