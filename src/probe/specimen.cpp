#include "probe/specimen.hpp"

namespace burnish::probe {

const Build& Specimen::build(Drafter& drafter, const Configuration& configuration,
                             CompilePool& compilers) {
  Draft draft = drafter.draft(configuration,
                              alteration_.edit ? std::optional(alteration_.edit()) : std::nullopt);
  if (alteration_.rearrange) alteration_.rearrange(draft.program);
  // A refusal is for one shape, and leaves its build with no code.
  const Digest key = Hasher().add(draft.digest, draft.refusal.value_or("")).digest();
  return builds_.try_emplace(key, configuration.kernel->name, std::move(draft), compilers)
      .first->second;
}

}  // namespace burnish::probe
