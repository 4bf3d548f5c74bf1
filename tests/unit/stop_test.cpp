#include "search/stop.hpp"

#include "support.hpp"

namespace burnish {
namespace {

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

TEST(Stop, ConvergesOnlyOnceSomethingHasPassed) {
  std::vector<Trial> trials(100, failing());
  EXPECT_EQ(trials_to_fulfil(stop_on_convergence(), trials), 0U);
  trials[50] = passing(1);
  EXPECT_EQ(trials_to_fulfil(stop_on_convergence(), trials), 51U + 33U);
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
