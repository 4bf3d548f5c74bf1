#include "bundle/vet.hpp"

#include <algorithm>

#include "bundle/checkup.hpp"
#include "core/format.hpp"
#include "probe/shapes.hpp"

namespace burnish::bundle {
namespace {

using probe::Testbed;
using enum Checkup::Thoroughness;

// The site itself, and with its ranged scalars at either end.
std::vector<Problem> variants_of(const Site& site, const Configuration& configuration) {
  std::vector<Problem> problems{site.problem};
  const auto has_range = [](const ScalarSpec& scalar) { return scalar.range.has_value(); };
  if (std::ranges::none_of(site.problem.recipe->scalars, has_range)) return problems;
  const probe::EdgeShapes edges(site.selection, site.problem, configuration);
  for (const std::uint64_t turn : {2, 3}) {
    problems.push_back(
        edges.problem_at(edges.base_sizes(), site.problem.seed + probe::first_edge_seed + turn));
  }
  return problems;
}

// One dimension at a size that was never tuned, and the others tiny if they may be. Nothing, if
// that is not allowed, or would cost much to check.
std::optional<Site> elongated(const Site& home, const Nominee& nominee, const std::string& long_one,
                              std::int64_t length) {
  constexpr std::size_t most_bytes = 32 << 20;
  constexpr double most_flops = 1e9;
  for (const bool is_ragged : {true, false}) {
    std::optional<Site> site = resized(
        home, nominee.held, [&](const std::string& name, std::int64_t size, std::int64_t step) {
          if (name == long_one) return is_ragged ? length + step : length;
          return is_ragged ? std::min<std::int64_t>(size, 3) : size;
        });
    if (!site || !nominee.suits(site->problem) || site->problem.flops > most_flops) continue;
    if (site->bytes() <= most_bytes) return site;
  }
  return std::nullopt;
}

}  // namespace

Vetter::Vetter(Workshop& workshop, std::span<const Site> tuned, std::optional<Seconds> timeout,
               bool trusts_default)
    : lab_{.workshop = &workshop, .timeout = timeout, .trusts_default = trusts_default},
      tuned_(tuned) {}

bool Vetter::is_general(const Nominee& nominee) const {
  return !nominee.restriction &&
         (nominee.held.size() < tuned_.front().problem.recipe->dimensions.size() ||
          !nominee.shared.empty());
}

void Vetter::adopt_scale(std::size_t home, const Problem& problem) {
  lab_.rounding_noise = rounding_noise_[home];
  lab_.learn_scale(problem);
  rounding_noise_[home] = lab_.rounding_noise;
}

void Vetter::try_ragged_shapes(Nominee& nominee, Depth depth) {
  constexpr std::size_t screened_shapes = 8;
  constexpr std::size_t shapes_for_each_core_check = 12;
  if (!is_general(nominee)) return;
  const Site& home = tuned_[nominee.home];
  const probe::EdgeShapes edges(home.selection, home.problem, nominee.configuration);

  std::vector<probe::Sizes> shapes =
      edges.choose(depth == Depth::quick ? screened_shapes
                                         : std::max(ProbeBounds().shapes,
                                                    home.problem.recipe->probing.bounds.shapes));
  if (depth == Depth::quick && shapes.size() == screened_shapes) {
    shapes.pop_back();  // The large one.
  }
  std::uint64_t seed = home.problem.seed + probe::first_edge_seed;
  std::size_t passed = 0;
  for (const probe::Sizes& sizes : shapes) {
    adopt_scale(nominee.home, edges.given_problem_like(sizes));
    Testbed testbed(lab_, edges.problem_at(sizes, ++seed), nominee.configuration);
    Checkup checkup(testbed, nominee);
    if (!checkup.can_be_planned()) continue;
    if (const auto fault =
            depth == Depth::quick ? checkup.quick_fault() : checkup.fault(one_buffer_alone)) {
      nominee.restrict(testbed.problem(), fault->message);
      return;
    }
    if (passed++ % shapes_for_each_core_check == 0 && depth == Depth::full) {
      checkup.try_other_cores();
    }
    nominee.passed_shapes.push_back(testbed.problem().shape);
  }
  if (passed == 0) nominee.restriction = "it can be launched at no ragged shape";
}

// A failure may be a fixed array's end, or only rounding errors that add up. Either way the sizes
// below it stand.
void Vetter::try_longer_shapes(Nominee& nominee, const std::string& dimension) {
  const Site& home = tuned_[nominee.home];
  adopt_scale(nominee.home, home.problem);
  std::int64_t tuned = 1;
  for (std::size_t site = 0; site < tuned_.size(); ++site) {
    if (nominee.serves(site)) {
      tuned = std::max(tuned, tuned_[site].problem.scope().find(dimension)->integer());
    }
  }
  std::int64_t passed = tuned;
  for (const std::int64_t factor : {4, 32}) {
    // With no count of operations, the time might go as any power of the size.
    if (tuned > INT32_MAX || (factor > 4 && !home.problem.flops)) return;
    const std::optional<Site> site = elongated(home, nominee, dimension, factor * tuned);
    if (!site) return;
    Testbed testbed(lab_, site->problem, nominee.configuration);
    Checkup checkup(testbed, nominee);
    const std::int64_t size = site->problem.scope().find(dimension)->integer();
    if (size <= passed || !checkup.can_be_planned()) return;
    if (const auto fault = checkup.fault(one_buffer_alone)) {
      nominee.limits[formatted("{} <= {}", dimension, passed)] =
          formatted("at {}, {}", site->label(), fault->message);
      return;
    }
    passed = size;
    nominee.passed_shapes.push_back(site->problem.shape);
  }
}

void Vetter::try_tuned_site(std::size_t site, std::span<Nominee* const> nominees) {
  const auto serves = [&](const Nominee* nominee) { return nominee->serves(site); };
  const auto first = std::ranges::find_if(nominees, serves);
  if (first == nominees.end()) return;
  adopt_scale((*first)->home, tuned_[(*first)->home].problem);
  bool is_variant = false;
  // Its ragged shapes have shown a general one the scalars' ends.
  const bool wants_variants = std::ranges::any_of(
      nominees, [&](const Nominee* nominee) { return serves(nominee) && !is_general(*nominee); });
  for (const Problem& problem : wants_variants ? variants_of(tuned_[site], (*first)->configuration)
                                               : std::vector{tuned_[site].problem}) {
    Testbed testbed(lab_, problem, (*first)->configuration);
    for (Nominee* nominee : nominees) {
      if (!serves(nominee) || (is_variant && is_general(*nominee))) continue;
      const bool is_thorough = !is_variant && (site == nominee->home || !is_general(*nominee));
      Checkup checkup(testbed, *nominee);
      if (const auto fault = checkup.fault(is_thorough ? each_buffer_alone : one_buffer_alone)) {
        nominee->fail_at(site, problem, fault->message);
      } else if (is_thorough) {
        checkup.try_other_cores();
      }
    }
    is_variant = true;
  }
}

void Vetter::start_compiling_winners() {
  Workshop& workshop = *lab_.workshop;
  for (const Site& site : tuned_) {
    Drafter drafter = workshop.drafter_for(site.problem, site.problem.device);
    for (Unit& unit : drafter.draft_to_ship(site.ranking.front().configuration).units) {
      workshop.compilers().submit(std::move(unit));
    }
  }
}

void Vetter::screen(Nominee& nominee) { try_ragged_shapes(nominee, Depth::quick); }

void Vetter::vet(std::span<Nominee* const> nominees,
                 const std::function<void(const std::string&)>& on_progress) {
  for (Nominee* nominee : nominees) {
    on_progress(formatted("checking {} on ragged shapes", nominee->name()));
    try_ragged_shapes(*nominee, Depth::full);
    for (const Dimension& dimension : tuned_.front().problem.recipe->dimensions) {
      if (is_general(*nominee) && !nominee->held.contains(dimension.name)) {
        try_longer_shapes(*nominee, dimension.name);
      }
    }
    nominee->is_vetted = true;
  }
  for (std::size_t site = 0; site < tuned_.size(); ++site) {
    on_progress(formatted("checking the entries at {}", tuned_[site].label()));
    try_tuned_site(site, nominees);
  }
}

}  // namespace burnish::bundle
