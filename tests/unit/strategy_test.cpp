#include <cmath>
#include <set>

#include "search/model/gaussian_process.hpp"
#include "search/strategies.hpp"
#include "support.hpp"

namespace burnish {
namespace {

// Tells in a random order, with up to `most_pending` under way. A third of the trials fail.
std::size_t trials_to_exhaust(const Space& space, const std::string& name, std::size_t most_pending,
                              Random& random) {
  const auto strategy = make_strategy(space, {.strategy = name, .seed = random.bits()});
  std::set<std::uint64_t> asked;
  std::vector<Point> pending;
  while (true) {
    if (const auto point = pending.size() < most_pending ? strategy->ask() : std::nullopt) {
      EXPECT_TRUE(asked.insert(key_of(*point)).second) << name;
      EXPECT_TRUE(space.parts()[point->kernel].contains(point->positions)) << name;
      pending.push_back(*point);
      continue;
    }
    if (pending.empty()) return asked.size();
    std::swap(pending[random.below(pending.size())], pending.back());
    Observation observation{.point = pending.back()};
    if (random.below(3) > 0) observation.time = Milliseconds(random.below(4));
    strategy->tell(observation);
    pending.pop_back();
  }
}

TEST(Strategies, AskForEverythingOnceHoweverTheyAreTold) {
  const Kernel none = kernel_with({"[1, 2]"}, {"p0 > 2"});
  const Kernel mixed = kernel_with({"['a', 'b', 'c']", "[0, 'auto', 2.5]", "range(-2, 4)", "[7]"},
                                   {"p1 != 0 or p2 > 0"});
  for (const std::vector<Kernel>& kernels : std::vector<std::vector<Kernel>>{
           {kernel_with({}, {})},
           {kernel_with({"[1, 2]"}, {})},
           {kernel_with({"range(70)"}, {})},
           {none, mixed, kernel_with({"[1]"}, {}), kernel_with({"[1e-300, 1, 1.0, 1e300]"}, {})}}) {
    const Space space(kernels, Scope());
    Random random(1);
    for (const std::string& name : strategy_names()) {
      for (const std::size_t most_pending : {1, 7, 1000}) {
        EXPECT_EQ(trials_to_exhaust(space, name, most_pending, random), space.size()) << name;
      }
    }
  }
}

TEST(GaussianProcess, LearnsWhichFeatureMattersAndKnowsItsDoubt) {
  GaussianProcess process({.groups = std::vector<FeatureGroup>(4), .trend_width = 0});
  Random random(1);
  const auto draw_rows = [&](std::size_t count) {
    std::vector<float> rows(4 * count);
    for (float& feature : rows) feature = static_cast<float>(random.between(-1, 1));
    return rows;
  };
  std::vector<float> rows = draw_rows(30);
  std::vector<std::vector<float>> observed(1);
  for (std::size_t at = 0; at < rows.size(); at += 4) observed[0].push_back(std::sin(4 * rows[at]));
  const std::vector<float> unseen = draw_rows(50);
  const auto error = [&] {
    process.condition(rows, observed);
    const std::vector<float> means = process.predict_mean(unseen);
    float sum = 0;
    for (std::size_t at = 0; at < means.size(); ++at) {
      sum += std::abs(means[at] - std::sin(4 * unseen[4 * at]));
    }
    return sum / 50;
  };
  const float untaught = error();
  process.adapt(rows, observed[0], 100, random);
  EXPECT_LT(error(), untaught / 3);

  const std::vector<float> far{3, 0, 0, 0};
  const GaussianProcess::Predictions before = process.predict(far);
  rows.insert(rows.end(), far.begin(), far.end());  // Now it is pending.
  process.condition(rows, observed);
  EXPECT_NEAR(process.predict(far).means[0][0], before.means[0][0], 1e-3);
  EXPECT_LT(process.predict(far).deviations[0], before.deviations[0] / 5);
}

}  // namespace
}  // namespace burnish
