
#include "builtin/builtin.hpp"
#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "core/format.hpp"

namespace burnish::cli {

int run_bundle(const BundleFlags& flags, Output output) {
  if (flags.file.empty() && !flags.manifest) {
    throw InputError("--output or --manifest is required (--help lists what is accepted)");
  }
  ProgressLine progress;
  api::BundleOptions options{.store = flags.store,
                             .devices = split(joined(flags.devices, ","), ','),
                             .kernels = flags.kernels,
                             .dimensions = lists_in("--dim", flags.dimensions),
                             .max_entries = count_in("--max-entries", flags.max_entries),
                             .calibrate = count_in("--calibrate", flags.calibrate),
                             .remeasure = flags.remeasure,
                             .unverified = flags.unverified,
                             .parameters = table_in("--set", flags.parameters),
                             .manifest = flags.manifest,
                             .from_manifests = {flags.from.begin(), flags.from.end()},
                             .oldest_gpu = word_in("--oldest-gpu", flags.oldest_gpu),
                             .limits = limits_of(flags.limits),
                             .observer = progress.observer()};
  std::vector<api::Recipe> recipes;
  for (const Path input : flags.inputs) {
    if (lowercase(input.extension().string()) == ".toml" || is_t1_file(input) ||
        builtin::is_meant_by(input)) {
      recipes.push_back(api::Recipe::load(input));
    } else {
      options.merges.push_back(input);
    }
  }
  const api::BundleResult result = api::bundle(recipes, flags.file, options);
  progress.clear();
  print(result, output);
  return exit_success;
}

}  // namespace burnish::cli
