#include "probe/specimen.hpp"

#include "probe/strict.hpp"

namespace burnish::probe {

const Build& Specimen::build(Drafter& drafter, const Configuration& configuration,
                             CompilePool& compilers) {
  std::vector<SourceEdit> edits;
  if (alteration_.edit) edits.push_back(alteration_.edit());
  Draft draft = [&] {
    if (alteration_.shipped) return drafter.draft_to_ship(*alteration_.shipped);
    if (alteration_.is_strict) return draft_strictly(drafter, configuration, edits);
    return drafter.draft(configuration, edits);
  }();
  if (alteration_.rearrange) alteration_.rearrange(draft.program);
  // A refusal is for one shape, and leaves its build with no code.
  const Digest key = Hasher().add(draft.digest, draft.refusal.value_or("")).digest();
  return builds_.try_emplace(key, configuration.kernel->name, std::move(draft), compilers)
      .first->second;
}

Specimen& Specimen::strict() {
  if (!strict_) {
    strict_ = std::make_unique<Specimen>(alteration_);
    strict_->alteration_.is_strict = true;
  }
  return *strict_;
}

void Specimen::drop_code() {
  builds_.clear();
  strict_.reset();
}

}  // namespace burnish::probe
