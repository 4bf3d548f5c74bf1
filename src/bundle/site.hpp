// The shapes at which a bundle's entries are measured.
#pragma once

#include "measure/timer.hpp"
#include "recipe/sweep.hpp"
#include "space/space.hpp"
#include "store/store.hpp"

namespace burnish::bundle {

// A trial that passed. Its configuration refers to the recipe's own kernel.
struct Finisher {
  Configuration configuration{};
  Seconds launch{};
  Seconds once{};
};

struct Site {
  Selection selection{};  // It leaves out the dimensions that follow from others.
  Problem problem{};
  CacheState cache = CacheState::warm;
  double weight = 1;
  bool is_tuned = false;
  std::vector<Finisher> ranking{};  // The winner first.

  std::string label() const { return format_assignments(problem.shape); }
  double volume() const;      // The product of its sizes.
  std::size_t bytes() const;  // Of its inputs and outputs.
};

// Which of a store's results to use. What is empty allows all.
struct SiteFilter {
  std::vector<std::string> kernels{};
  std::vector<Sweep> dimensions{};
};

// The latest results for each shape, in order of their sizes. What is left out gets a note.
std::vector<Site> tuned_sites(Store& store, const Recipe& recipe, const DeviceInfo& device,
                              const SiteFilter& filter, std::vector<std::string>& notes);

// An untuned site like `origin`, with other sizes for the dimensions that are not `held`. Each
// becomes the nearest that the recipe allows. Nothing, if that makes no valid problem.
using Resize =
    std::function<std::int64_t(const std::string& name, std::int64_t size, std::int64_t multiple)>;
std::optional<Site> resized(const Site& origin, const std::set<std::string>& held,
                            const Resize& resize);

// Spread evenly, on a log scale, between the tuned sites' least and greatest sizes, and no larger
// than the largest. `held` has an item for each tuned site.
std::vector<Site> sites_between(std::span<const Site> tuned,
                                std::span<const std::set<std::string>> held, std::size_t count,
                                const std::function<bool(const Site&)>& is_served);

}  // namespace burnish::bundle
