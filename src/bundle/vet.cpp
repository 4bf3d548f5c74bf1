#include "bundle/vet.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "probe/shapes.hpp"
#include "recipe/names.hpp"

namespace burnish::bundle {
namespace {

using probe::Fault;
using probe::Specimen;
using probe::Testbed;

// One nominee on one testbed.
class Checkup {
 public:
  Checkup(Testbed& testbed, Nominee& nominee)
      : testbed_(&testbed), nominee_(&nominee), specimen_({.shipped = nominee.configuration}) {}

  // If not, the runtime refuses this shape as we do.
  bool can_be_planned() {
    try {
      return testbed_->build(specimen_).trial.verdict.outcome != Outcome::launch_error;
    } catch (const InputError&) {
      return false;
    }
  }

  std::optional<Fault> quick_fault() {
    return probe::fault_in(testbed_->examine(specimen_, testbed_->full_exam()).verdict);
  }

  // Raises the nominee's alignment if that is all it takes.
  std::optional<Fault> fault() {
    if (auto fault = quick_fault()) return fault;
    const DeviceInfo& device = testbed_->problem().device;
    if (device.has_guard_pages && fault_with({.kind = Placement::Kind::against_start})) {
      return Fault{.message = "it reads before the start of a buffer"};
    }
    std::optional<Fault> fault;
    std::map<std::string, std::size_t> tried;
    std::size_t alignment = std::max<std::size_t>(nominee_->alignment, device.min_alignment);
    for (; alignment <= usual_alignment || !fault; alignment *= 2) {
      const std::map<std::string, std::size_t> alignments = alignments_at(alignment);
      if (fault && alignments == tried) continue;
      tried = alignments;
      fault = fault_with({.alignments = alignments});
      if (!fault && device.has_guard_pages &&
          fault_with({.kind = Placement::Kind::near_end, .alignments = alignments})) {
        fault = {.message = "it reads past the end of a buffer"};
      }
      if (fault) continue;
      nominee_->alignment = alignment;
      break;
    }
    return fault;
  }

  void try_other_cores() {
    DeviceInfo device = testbed_->problem().device;
    if (device.id.backend != Backend::cpu &&
        !nominee_->configuration.kernel->names_in_use.contains("device.cores")) {
      return;
    }
    for (const std::int64_t cores : {std::int64_t{1}, device.cores + 1}) {
      device.cores = cores;
      if (device.id.backend == Backend::cpu) device.max_threads = cores;
      if (nominee_->needs_same_cores ||
          !meets_constraints(nominee_->configuration, testbed_->problem().scope_on(device))) {
        continue;
      }
      Specimen moved({.shipped = nominee_->configuration, .planned_for = device});
      try {
        nominee_->needs_same_cores =
            !testbed_->examine(moved, testbed_->full_exam()).verdict.is_ok();
      } catch (const InputError&) {
        nominee_->needs_same_cores = true;
      }
    }
  }

 private:
  std::optional<Fault> fault_with(const Placement& placement) {
    const Exam exam{.scrutiny = Scrutiny::memory_and_values};
    return probe::fault_in(testbed_->examine(specimen_, exam, placement).verdict);
  }

  // Of the buffers that a launch is given, and for which the recipe states none.
  std::map<std::string, std::size_t> alignments_at(std::size_t alignment) const {
    std::map<std::string, std::size_t> alignments;
    for (const WorkloadBuffer& buffer : testbed_->workload().buffers) {
      if (buffer.is_fixed || find_buffer(*testbed_->problem().recipe, buffer.name)->spec.align) {
        continue;
      }
      alignments[buffer.name] = std::max(alignment, size_of(buffer.type));
    }
    return alignments;
  }

  Testbed* testbed_;
  Nominee* nominee_;
  Specimen specimen_;
};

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

}  // namespace

Vetter::Vetter(Workshop& workshop, std::span<const Site> tuned, std::optional<Seconds> timeout,
               bool trusts_default)
    : lab_{.workshop = &workshop, .timeout = timeout, .trusts_default = trusts_default},
      tuned_(tuned) {}

void Vetter::adopt_scale(std::size_t site) {
  if (!rounding_noise_.contains(site)) {
    lab_.rounding_noise.clear();
    Testbed(lab_, tuned_[site].problem, {}).share_scale();
    rounding_noise_[site] = lab_.rounding_noise;
  }
  lab_.rounding_noise = rounding_noise_[site];
}

void Vetter::try_ragged_shapes(Nominee& nominee, Depth depth) {
  constexpr std::size_t screened_shapes = 8;
  constexpr std::size_t shapes_for_each_core_check = 4;
  const Site& home = tuned_[nominee.home];
  const probe::EdgeShapes edges(home.selection, home.problem, nominee.configuration);
  if (nominee.restriction || nominee.held.size() == home.problem.recipe->dimensions.size()) return;

  std::vector<probe::Sizes> shapes =
      edges.choose(depth == Depth::quick ? screened_shapes
                                         : std::max(ProbeBounds().shapes,
                                                    home.problem.recipe->probing.bounds.shapes));
  if (depth == Depth::quick && shapes.size() == screened_shapes) {
    shapes.pop_back();  // The large one.
  }
  adopt_scale(nominee.home);
  std::uint64_t seed = home.problem.seed + probe::first_edge_seed;
  std::size_t passed = 0;
  for (const probe::Sizes& sizes : shapes) {
    Testbed testbed(lab_, edges.problem_at(sizes, ++seed), nominee.configuration);
    Checkup checkup(testbed, nominee);
    if (!checkup.can_be_planned()) continue;
    try {
      testbed.establish();
    } catch (const InputError& error) {
      nominee.restrict(testbed.problem(), formatted("it cannot be checked: {}", error.what()));
      return;
    }
    if (const auto fault = depth == Depth::quick ? checkup.quick_fault() : checkup.fault()) {
      nominee.restrict(testbed.problem(), fault->message);
      return;
    }
    if (passed++ % shapes_for_each_core_check == 0 && depth == Depth::full) {
      checkup.try_other_cores();
    }
  }
  if (passed == 0) nominee.restriction = "it can be launched at no ragged shape";
}

void Vetter::try_tuned_site(std::size_t site, std::span<Nominee* const> nominees) {
  // Its ragged shapes have shown any other nominee the scalars' ends.
  const auto lacks_ragged_shapes = [&](const Nominee* nominee) {
    return nominee->restriction ||
           nominee->held.size() == tuned_[site].problem.recipe->dimensions.size();
  };
  const auto serves = [&](const Nominee* nominee) { return nominee->serves(site); };
  const auto first = std::ranges::find_if(nominees, serves);
  if (first == nominees.end()) return;
  adopt_scale((*first)->home);
  bool is_variant = false;
  for (const Problem& problem : variants_of(tuned_[site], (*first)->configuration)) {
    Testbed testbed(lab_, problem, (*first)->configuration);
    for (Nominee* nominee : nominees) {
      if (!serves(nominee) || (is_variant && !lacks_ragged_shapes(nominee))) continue;
      Checkup checkup(testbed, *nominee);
      if (const auto fault = checkup.fault()) {
        nominee->fail_at(site, problem, fault->message);
      } else if (!is_variant && (site == nominee->home || lacks_ragged_shapes(nominee))) {
        checkup.try_other_cores();
      }
    }
    is_variant = true;
  }
}

void Vetter::screen(Nominee& nominee) { try_ragged_shapes(nominee, Depth::quick); }

void Vetter::vet(std::span<Nominee* const> nominees,
                 const std::function<void(const std::string&)>& on_progress) {
  for (Nominee* nominee : nominees) {
    on_progress(formatted("checking {} on ragged shapes", nominee->name()));
    try_ragged_shapes(*nominee, Depth::full);
    nominee->is_vetted = true;
  }
  for (std::size_t site = 0; site < tuned_.size(); ++site) {
    on_progress(formatted("checking the entries at {}", tuned_[site].label()));
    try_tuned_site(site, nominees);
  }
}

}  // namespace burnish::bundle
