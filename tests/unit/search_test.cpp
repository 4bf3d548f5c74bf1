#include <set>

#include "core/format.hpp"
#include "search/permutation.hpp"
#include "search/stop.hpp"
#include "search/strategy.hpp"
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
    const Scope scope(nullptr, all.at(index));
    if (std::ranges::all_of(kernel.constraints,
                            [&](const Expression& each) { return each.holds(scope); })) {
      valid.insert(format_assignments(all.at(index)));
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
      listed.insert(format_assignments(space.at(index)));
      ASSERT_EQ(space.index_of(space.at(index)), index);
    }
    EXPECT_EQ(listed, valid_by_brute_force(kernel));
    EXPECT_EQ(listed.size(), space.size());
    auto accounted = static_cast<Exact>(space.size());
    for (const Exact removed : space.removed()) accounted += removed;
    EXPECT_EQ(accounted, space.cartesian());
  });
}

TEST(Strategies, AskForEverythingOnceWithoutBeingTold) {
  for (const int size : {1, 2, 5, 64, 1000}) {
    const std::vector<Kernel> kernels{
        {.name = "k",
         .parameters = {{.name = "p", .values = {Expression(formatted("range({})", size), {})}}}}};
    const Space space(kernels, Scope());
    for (const std::string& name : strategy_names()) {
      const auto strategy = make_strategy(name, space, 3);
      std::set<std::uint64_t> asked;
      while (const auto index = strategy->ask()) ASSERT_TRUE(asked.insert(*index).second) << name;
      EXPECT_EQ(asked.size(), space.size());
      EXPECT_EQ(*asked.rbegin(), space.size() - 1);
    }
  }
}

TEST(Permutation, StartsAnywhereWithEqualChance) {
  std::array<int, 10> firsts{};
  for (std::uint64_t seed = 0; seed < 10'000; ++seed) {
    ++firsts.at(Permutation(firsts.size(), seed).at(0));
  }
  for (const int count : firsts) EXPECT_NEAR(count, 1000, 130);
}

Trial passing(double milliseconds) { return {.samples = {{milliseconds}}}; }
Trial failing(Outcome outcome = Outcome::crash) { return {.verdict = {.outcome = outcome}}; }
Trial reused(Trial trial) {
  trial.is_reused = true;
  return trial;
}

// How many of the trials it takes; zero if they are not enough.
std::size_t trials_to_fulfil(const Stop& stop, const std::vector<Trial>& trials) {
  stop->initialize(100);
  for (std::size_t at = 0; at < trials.size(); ++at) {
    stop->update(trials[at]);
    if (stop->is_fulfilled()) return at + 1;
  }
  return 0;
}

std::vector<Stop> both(Stop first, Stop second) {
  std::vector<Stop> stops;
  stops.push_back(std::move(first));
  stops.push_back(std::move(second));
  return stops;
}

TEST(Stop, CountsWhatEachConditionShould) {
  const std::vector<Trial> many(50, passing(1));
  EXPECT_EQ(trials_to_fulfil(stop_after_trials(2), {reused(failing()), passing(1), passing(1)}),
            2U);
  EXPECT_EQ(trials_to_fulfil(stop_after_fraction(0.07), many), 7U);
  EXPECT_EQ(trials_to_fulfil(stop_after_fraction(0.001), many), 1U);
  EXPECT_EQ(trials_to_fulfil(stop_at_target(Milliseconds(2)), {failing(), passing(3), passing(2)}),
            3U);
  EXPECT_EQ(trials_to_fulfil(stop_on_plateau(2),
                             {passing(3), passing(4), passing(2), passing(1.999), failing()}),
            5U);
  EXPECT_EQ(
      trials_to_fulfil(stop_after_failures(2), {reused(failing()), failing(Outcome::compile_error),
                                                passing(1), failing(Outcome::wrong_result)}),
      4U);
  EXPECT_EQ(trials_to_fulfil(stop_at_failure_fraction(0.5), std::vector(20, failing())), 10U);
  EXPECT_EQ(trials_to_fulfil(stop_at_failure_fraction(0.5), many), 0U);
}

TEST(Stop, CombinesConditions) {
  const std::vector<Trial> trials{failing(), passing(1), passing(1), passing(1)};
  const Stop any = stop_when_any(both(stop_after_trials(3), stop_after_failures(1)));
  EXPECT_EQ(any->trials_left(), 3U);
  EXPECT_EQ(trials_to_fulfil(any, trials), 1U);
  EXPECT_EQ(any->name(), "max_failures");
  EXPECT_EQ(any->status(), "1/3 trials or 1/1 failures");

  const Stop all = stop_when_all(both(stop_after_trials(3), stop_after_failures(1)));
  EXPECT_EQ(all->trials_left(), std::nullopt);
  EXPECT_EQ(trials_to_fulfil(all, trials), 3U);
  EXPECT_EQ(stop_when_all(both(stop_after_trials(3), stop_after_trials(7)))->trials_left(), 7U);
}

}  // namespace
}  // namespace burnish
