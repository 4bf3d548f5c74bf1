#include <numeric>
#include <set>

#include "core/format.hpp"
#include "space/neighbours.hpp"
#include "space/walk.hpp"
#include "support.hpp"

namespace burnish {
namespace {

std::string random_term(Random& random, std::uint64_t axes, int depth) {
  if (depth == 0 || random.below(5) == 0) {
    return random.below(3) > 0 ? formatted("p{}", random.below(axes))
                               : std::to_string(random.below(5));
  }
  const std::vector<std::string> forms{"(@ + $)",
                                       "(@ - $)",
                                       "(@ * $)",
                                       "(@ // $)",
                                       "(@ % $)",
                                       "(@ / $)",
                                       "(@ < $)",
                                       "(@ != $)",
                                       "(@ and $)",
                                       "(@ or $)",
                                       "(not @)",
                                       "max(@, $)",
                                       "(0 <= @ <= $)",
                                       "(@ in [1, $])",
                                       "(@ * 2**61)",
                                       "(@ > $)",
                                       "(@ >= $)",
                                       "(@ == $)",
                                       "min([@, $, 2])",
                                       "sum([@, $, 1])",
                                       "prod([@, $])",
                                       "(1 if @ else $)",
                                       "sum([@ * k for k in [1, $]])",
                                       "(str(@) == str($))"};
  const std::string& form = forms[random.below(forms.size())];
  const std::string half = replaced(form, "@", random_term(random, axes, depth - 1));
  return replaced(half, "$", random_term(random, axes, depth - 1));
}

Kernel random_kernel(Random& random) {
  const std::vector<std::string> lists{"[2]", "[3, 0, -2]", "range(1, 6)", "[True, False]",
                                       "[1, 1.0, 2.5]"};
  std::vector<std::string> values(1 + random.below(4));
  for (std::string& list : values) list = lists[random.below(lists.size())];
  std::vector<std::string> constraints(random.below(4));
  for (std::string& constraint : constraints) constraint = random_term(random, values.size(), 3);
  return kernel_with(values, constraints);
}

// Nothing, if some configuration that no constraint rules out makes another fail.
std::optional<std::set<Positions>> valid_by_brute_force(const Kernel& kernel) {
  const KernelSpace all(Kernel{.parameters = kernel.parameters}, Scope());
  std::set<Positions> valid;
  for (std::uint64_t index = 0; index < all.size(); ++index) {
    const Scope scope(nullptr, values_at(all.axes(), all.numbered(index)));
    bool has_error = false;
    const bool is_allowed = std::ranges::all_of(kernel.constraints, [&](const Expression& each) {
      try {
        return each.holds(scope);
      } catch (const InputError&) {
        return has_error = true;
      }
    });
    if (is_allowed && has_error) return std::nullopt;
    if (is_allowed) valid.insert(all.numbered(index));
  }
  return valid;
}

std::set<Positions> listed(const KernelSpace& space) {
  std::set<Positions> all;
  for (std::uint64_t index = 0; index < space.size(); ++index) all.insert(space.numbered(index));
  return all;
}

void for_each_space(
    const std::function<void(const KernelSpace&, const std::set<Positions>&, Random&)>& property) {
  int tried = 0;
  for_each_seed(400, [&](Random& random) {
    const Kernel kernel = random_kernel(random);
    const auto valid = valid_by_brute_force(kernel);
    if (!valid || valid->empty()) return;
    ++tried;
    property(KernelSpace(kernel, Scope()), *valid, random);
  });
  EXPECT_GT(tried, 100);
}

TEST(Space, HoldsExactlyWhatTheConstraintsAllow) {
  for_each_seed(1500, [](Random& random) {
    const Kernel kernel = random_kernel(random);
    const auto valid = valid_by_brute_force(kernel);
    if (!valid) {
      // A later operand may rule a configuration out before an earlier one fails on it.
      const bool has_operands = std::ranges::any_of(kernel.constraints, [](const Expression& each) {
        return each.text().find(" and ") != std::string::npos ||
               each.text().find("0 <= ") != std::string::npos;
      });
      EXPECT_TRUE(has_operands || throws_saying([&] { KernelSpace(kernel, Scope()); }, "in \""));
      return;
    }
    const KernelSpace space(kernel, Scope());
    EXPECT_EQ(listed(space), *valid);
    EXPECT_EQ(space.size(), valid->size());
    EXPECT_EQ(std::accumulate(space.removed().begin(), space.removed().end(), space.size()),
              space.cartesian());
  });
}

TEST(Space, FindsSnapsAndNeighboursOnlyWhatIsValid) {
  for_each_space([](const KernelSpace& space, const std::set<Positions>& valid, Random& random) {
    Positions any;
    for (const Axis& axis : space.axes()) any.push_back(random.below(axis.values.size()));
    EXPECT_EQ(space.find(values_at(space.axes(), any)).has_value(), valid.contains(any));
    const Positions centre = *space.snap(any);
    EXPECT_TRUE(valid.contains(centre));
    const std::vector<Positions> neighbours = neighbours_of(centre, space, random);
    EXPECT_TRUE(std::ranges::includes(valid, neighbours));
    for (const Positions& other : valid) {
      const int changes = std::inner_product(other.begin(), other.end(), centre.begin(), 0,
                                             std::plus(), std::not_equal_to());
      if (changes <= 1) {
        EXPECT_EQ(std::ranges::count(neighbours, other), changes);
      }
    }
  });
}

TEST(Space, DefaultsChangeTheFewestValues) {
  for_each_space([](const KernelSpace& space, const std::set<Positions>& valid, Random&) {
    const auto distance = [](const Positions& row) {
      return std::pair(-std::ranges::count(row, 0U), std::accumulate(row.begin(), row.end(), 0U));
    };
    EXPECT_TRUE(valid.contains(space.defaults()));
    EXPECT_EQ(distance(space.defaults()), distance(std::ranges::min(valid, {}, distance)));
  });
}

TEST(Space, SlicesAndListsHoldTheirRows) {
  for_each_space([](const KernelSpace& space, const std::set<Positions>& valid, Random& random) {
    const KernelSpace copy({space.axes().begin(), space.axes().end()},
                           {valid.rbegin(), valid.rend()});
    EXPECT_EQ(listed(copy), valid);
    const Positions held = space.sample(random);
    std::set<Positions> expected;
    for (Positions row : valid) {
      if (!std::equal(row.begin() + 1, row.end(), held.begin() + 1)) continue;
      std::fill(row.begin() + 1, row.end(), 0);
      expected.insert(row);
    }
    EXPECT_EQ(listed(space.slice(held, std::vector<std::string>{"p0"})), expected);
  });
}

TEST(Space, SamplesUniformly) {
  const KernelSpace space(kernel_with({"range(1, 9)", "range(1, 9)"}, {"p0 * p1 <= 8"}), Scope());
  Random random(1);
  std::map<Positions, int> counts;
  for (int draw = 0; draw < 20'000; ++draw) ++counts[space.sample(random)];
  ASSERT_EQ(counts.size(), 20U);
  for (const auto& [positions, count] : counts) EXPECT_NEAR(count, 1000, 130);
}

TEST(Space, CountsWhatCouldNeverBeListed) {
  // Half of all numbers of 30 digits have an even sum.
  std::vector<std::string> names;
  while (names.size() < 30) names.push_back(formatted("p{}", names.size()));
  const std::vector kernels{kernel_with(std::vector<std::string>(30, "range(10)"),
                                        {formatted("({}) % 2", joined(names, " + "))})};
  const Space space(kernels, Scope());
  EXPECT_TRUE(space.is_counted());
  EXPECT_NEAR(static_cast<double>(space.size()) / 5e29, 1, 1e-12);
  const Positions drawn = Walk(space, 1).next()->positions;
  EXPECT_EQ(std::accumulate(drawn.begin(), drawn.end(), 0U) % 2, 1U);
}

TEST(Space, CountsSparseLimitsExactly) {
  const auto size = [](std::size_t axes, const char* values, const char* constraint) {
    const KernelSpace space(kernel_with(std::vector<std::string>(axes, values), {constraint}),
                            Scope());
    return space.is_counted() ? space.size() : -1;
  };
  EXPECT_EQ(size(3, "range(1, 1025)", "p0 * p1 * p2 <= 1024"), 30'343);
  // 60 choose 6.
  EXPECT_EQ(size(6, "range(1, 1001)", "sum([p0, p1, p2, p3, p4, p5]) <= 60"), 50'063'860);
  EXPECT_EQ(size(8, "range(1, 101)", "max(p0, p1, p2, p3, p4, p5, p6, p7) <= 16"), 0x1p32);
}

TEST(Space, EstimatesWhatItCannotCount) {
  const KernelSpace space(kernel_with(std::vector<std::string>(6, "range(100)"),
                                      {"sum([p for p in [p0, p1, p2, p3, p4, p5]]) % 4 == 1"}),
                          Scope());
  EXPECT_FALSE(space.is_counted());
  EXPECT_NEAR(static_cast<double>(space.size()) / 2.5e11, 1, 0.04);
  Random random(1);
  for (const Positions& row : {space.defaults(), space.sample(random), space.sample(random)}) {
    EXPECT_EQ(std::accumulate(row.begin(), row.end(), 0U) % 4, 1U);
    EXPECT_TRUE(space.contains(row));
  }
  EXPECT_FALSE(space.contains(Positions(6)));

  const std::vector<Kernel> kernels(1);
  const Space slice(kernels, {space.slice({0, 0, 0, 0, 0, 1}, std::vector<std::string>{"p2"})});
  std::set<std::uint32_t> walked;
  for (Walk walk(slice, 1); const auto point = walk.next();) walked.insert(point->positions[2]);
  EXPECT_EQ(walked.size(), 25U);
  EXPECT_EQ(*walked.rbegin(), 96U);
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
