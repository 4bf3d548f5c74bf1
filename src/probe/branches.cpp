#include "probe/branches.hpp"

#include "core/format.hpp"

namespace burnish::probe {

std::vector<Branch> branches_of(const Kernel& kernel, const Recipe& recipe) {
  std::vector<Branch> branches;
  std::set<std::string> used;
  for (const Stage& stage : kernel.stages) {
    if (stage.spec.when) {
      branches.push_back(
          {.when = *stage.spec.when, .what = formatted("stage '{}'", stage.spec.name)});
    }
    for (const std::string& name : stage.spec.buffers()) used.insert(name);
  }
  for (const auto& [spec, contents] : recipe.buffers) {
    if (spec.when && used.contains(spec.name)) {
      branches.push_back({.when = *spec.when, .what = formatted("buffer '{}'", spec.name)});
    }
  }
  return branches;
}

}  // namespace burnish::probe
