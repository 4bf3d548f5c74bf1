#include "measure/sampling.hpp"

#include <algorithm>
#include <numeric>

namespace burnish {

// The search needs only to tell which candidates may be the best: a final settles their order.
bool has_enough_samples(const Samples& samples, const SamplingPlan& plan, Seconds checked_run) {
  const std::vector<double>& times = samples.milliseconds;
  if (plan.exact_count > 0) return times.size() >= plan.exact_count;
  if (times.empty()) return false;
  const Milliseconds fastest(std::ranges::min(times));
  const Milliseconds total(std::accumulate(times.begin(), times.end(), 0.0));

  // Two slow runs rule a candidate out, so that one interruption cannot.
  if (plan.best && std::min<Milliseconds>(fastest, checked_run) > 2 * *plan.best) return true;
  if (times.size() < 3) return total > Seconds(2);
  if (plan.best && fastest > 1.2 * *plan.best) return true;
  return times.size() >= 7 || total > Milliseconds(times.size() < 5 ? 100 : 20);
}

}  // namespace burnish
