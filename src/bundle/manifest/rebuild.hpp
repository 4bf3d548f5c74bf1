// Compiles what manifests list, with no device, driver, store or timing.
#pragma once

#include "bundle/manifest/manifest.hpp"
#include "tune/workshop.hpp"

namespace burnish::bundle {

struct RebuildOptions {
  std::optional<std::int64_t> oldest_capability{};  // Of the GPUs that CUDA entries should run on.
  std::function<void(const std::string&)> on_progress = [](const std::string&) {};
};

// Adds them to `described`, which is of their recipe. Gives notes on what is stale or left out.
// Throws an InputError if an entry no longer compiles, or no longer fits its arguments.
std::vector<std::string> rebuild_targets(Workshop& workshop, std::vector<ManifestTarget> targets,
                                         const RebuildOptions& options,
                                         runtime::BundledRecipe& described);

}  // namespace burnish::bundle
