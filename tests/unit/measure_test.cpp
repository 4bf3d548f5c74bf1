#include <cmath>

#include "measure/compare.hpp"
#include "measure/sampling.hpp"
#include "support.hpp"
#include "tune/final.hpp"
#include "worker/watchdog.hpp"

namespace burnish {
namespace {

Mismatch compare_floats(const std::vector<float>& got, const std::vector<float>& want,
                        const Tolerance& tolerance) {
  return compare({.layout = Layout::row_major({got.size()})},
                 reinterpret_cast<const std::byte*>(got.data()),
                 reinterpret_cast<const std::byte*>(want.data()), tolerance);
}

TEST(Compare, CountsExactlyTheElementsOutsideTheTolerance) {
  for_each_seed(100, [](Random& random) {
    const Tolerance tolerance{.absolute = 1e-3, .relative = 1e-2, .narrowest_absolute = 1e-3};
    std::vector<float> want(1 + random.below(900));
    std::vector<float> got;
    Mismatch expected;
    for (float& wanted : want) {
      wanted = static_cast<float>(random.between(-10, 10));
      const bool is_wrong = random.below(300) == 0;
      const double error = (is_wrong ? 1.001 : 0.999) * (1e-3 + 1e-2 * std::abs(wanted));
      if (is_wrong && expected.count++ == 0) expected.first = got.size();
      got.push_back(static_cast<float>(random.below(2) == 0 ? wanted + error : wanted - error));
    }
    const Mismatch found = compare_floats(got, want, tolerance);
    EXPECT_EQ(std::pair(found.count, found.first), std::pair(expected.count, expected.first));
  });
}

TEST(Compare, NanAndInfinityMatchOnlyTheirLike) {
  const std::vector<float> values{1, NAN, INFINITY, -INFINITY};
  for (std::size_t got = 0; got < values.size(); ++got) {
    for (std::size_t want = 0; want < values.size(); ++want) {
      const Tolerance loose{.absolute = 1e30, .relative = 0.5, .narrowest_absolute = 1e30};
      EXPECT_EQ(compare_floats({values[got]}, {values[want]}, loose).count, got == want ? 0U : 1U);
    }
  }
}

std::size_t samples_taken(double each_ms, const SamplingPlan& plan, double checked_ms) {
  Samples samples;
  while (!has_enough_samples(samples, plan, Milliseconds(checked_ms))) {
    samples.milliseconds.push_back(each_ms);
  }
  return samples.milliseconds.size();
}

TEST(Sampling, SpendsLeastOnTheSlowest) {
  const SamplingPlan plan{.best = Milliseconds(1)};
  EXPECT_EQ(samples_taken(10, plan, 10), 1U);
  EXPECT_EQ(samples_taken(10, plan, 1), 3U);  // That sample may have been unlucky.
  EXPECT_EQ(samples_taken(1.5, plan, 1.5), 3U);
  EXPECT_EQ(samples_taken(1.01, plan, 1), 7U);
  EXPECT_EQ(samples_taken(10, {.exact_count = 4}, 10), 4U);
}

TEST(Final, TakesTheCloseOnesAndTheDefault) {
  Tally tally;
  std::int64_t id = 0;
  for (const double time : {5.0, 1.1, 1.0, 1.3, 1.12, 1.05}) {
    tally.add({.samples = {{time}}, .id = ++id});
  }
  std::vector<std::int64_t> ids;
  for (const Trial& trial : choose_finalists(tally, Trial{.samples = {{5.0}}, .id = 1})) {
    ids.push_back(trial.id);
  }
  EXPECT_EQ(ids, (std::vector<std::int64_t>{3, 6, 2, 5, 1}));
}

TEST(Watchdog, ChargesNothingWhileAProcessWaitsForACore) {
  Watchdog watchdog;
  const GroupUsage starved{.processor_time = Seconds(1), .wants_a_core = true};
  const GroupUsage asleep{.processor_time = Seconds(1)};
  watchdog.charge(1, starved);
  EXPECT_EQ(watchdog.charge(1, starved), Seconds(0));
  EXPECT_GT(watchdog.charge(1, asleep), Seconds(0));
  EXPECT_EQ(watchdog.charge(2, asleep), Seconds(0));
}

}  // namespace
}  // namespace burnish
