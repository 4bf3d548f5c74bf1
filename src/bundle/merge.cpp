#include "bundle/merge.hpp"

#include <algorithm>

#include "bundle/encode.hpp"
#include "core/format.hpp"
#include "runtime/fitness.hpp"

namespace burnish::bundle {

void merge_into(std::vector<runtime::BundledRecipe>& recipes, runtime::BundledRecipe more,
                const Location& origin) {
  std::vector<runtime::BundledTarget> targets = std::exchange(more.targets, {});
  auto recipe = std::ranges::lower_bound(recipes, more.id, {}, &runtime::BundledRecipe::id);
  if (recipe == recipes.end() || recipe->id != more.id) recipe = recipes.insert(recipe, more);
  if (recipe->operation_digest != more.operation_digest) {
    throw InputError(origin, formatted("its {} has other dimensions, scalars or buffers than the "
                                       "one before it; give one of them another id",
                                       more.id));
  }
  for (const runtime::BundledTarget& target : targets) {
    for (const runtime::BundledTarget& other : recipe->targets) {
      if (other.device.id.backend != target.device.id.backend ||
          !runtime::is_same_device(other.device, target.device) ||
          other.recipe_digest == target.recipe_digest) {
        continue;
      }
      throw InputError(
          origin,
          formatted(
              "its {} for {} is from another version of the recipe or its sources than the one "
              "before it; leave out the outdated one",
              more.id, target.device.name));
    }
  }

  std::ranges::move(std::exchange(recipe->targets, {}), std::back_inserter(targets));
  // They may differ in the default sizes, which only `explain` uses.
  if (encode_bundle({&more, 1}) < encode_bundle({&*recipe, 1})) *recipe = std::move(more);
  std::map<std::tuple<Backend, std::string, Digest>, runtime::BundledTarget> ordered;
  for (runtime::BundledTarget& target : targets) {
    const runtime::BundledRecipe alone{.targets = {target}};
    std::tuple key(target.device.id.backend, target.device.name,
                   digest_of(encode_bundle({&alone, 1})));
    ordered.emplace(std::move(key), std::move(target));
  }
  for (auto& [key, target] : ordered) recipe->targets.push_back(std::move(target));
}

}  // namespace burnish::bundle
