// Makes the part of a bundle that is for one recipe on one device. docs/bundles.md gives the steps.
#pragma once

#include "bundle/cover.hpp"
#include "bundle/site.hpp"
#include "recipe/json.hpp"
#include "runtime/contents.hpp"
#include "tune/workshop.hpp"

namespace burnish::bundle {

struct TargetOptions {
  SiteFilter filter{};
  std::optional<std::size_t> most_entries{};        // By default, 8 for each specialisation.
  std::optional<std::size_t> calibration_shapes{};  // By default, 4 for each tuned one, up to 64.
  bool allows_unverified = false;
  bool remeasures = false;
  bool wants_manifest = false;
  std::optional<Seconds> timeout{};
  std::function<void(const std::string&)> on_progress = [](const std::string&) {};
};

// What the bundle does not itself record.
struct TargetReport {
  std::size_t nominees = 0;
  Loss loss{};  // At the tuned shapes, against keeping all those.
  std::vector<std::string> notes{};
  Json manifest = nullptr;  // The target's part of one, if that was asked for.
};

// Adds it to `described`, which is of `recipe`. Throws an InputError if nothing was tuned there,
// and NoWinner if at some shape nothing passes its checks.
TargetReport add_target(Workshop& workshop, Store& store, const Recipe& recipe,
                        const DeviceInfo& device, const TargetOptions& options,
                        runtime::BundledRecipe& described);

}  // namespace burnish::bundle
