#include "probe/gauntlet.hpp"

#include <algorithm>

#include "compile/machine_code.hpp"

namespace burnish::probe {
namespace {

std::optional<Digest> code_of(Testbed& testbed, Specimen& specimen) {
  const std::optional<Candidate> candidate = testbed.build(specimen).candidate;
  if (!candidate) return std::nullopt;
  Hasher hasher;
  for (const std::string& binary : candidate->binaries) hasher.add(digest_of_machine_code(binary));
  return hasher.digest();
}

// An edit can also leave the source unfit for the recipe: with no such entry, or other arguments.
void attempt(Suspect& suspect, const std::function<void()>& step) {
  try {
    if (!suspect.fault) step();
  } catch (const InputError& error) {
    suspect.fault = {.code = name_of(Outcome::compile_error), .message = error.what()};
  }
}

}  // namespace

bool Suspect::is_void() const {
  return fault && (fault->code == name_of(Outcome::compile_error) ||
                   fault->code == name_of(Outcome::launch_error));
}

void Gauntlet::run_at_base(std::span<Suspect> suspects, const Report& report) {
  const std::size_t lead = 4 * base_->lab().workshop->compilers().jobs();
  const std::optional<Digest> original = code_of(*base_, *unchanged_);
  std::size_t started = 0;
  for (std::size_t at = 0; at < suspects.size(); ++at) {
    for (; started < std::min(at + lead, suspects.size()); ++started) {
      attempt(suspects[started], [&] { base_->start_compiling(suspects[started].specimen); });
    }
    Suspect& suspect = suspects[at];
    attempt(suspect, [&] {
      const auto [trial, candidate] = base_->build(suspect.specimen);
      if (!candidate) {  // A compiler that hangs has caught nothing either.
        const bool compiled = trial.verdict.outcome == Outcome::launch_error;
        suspect.fault = {.code = name_of(compiled ? Outcome::launch_error : Outcome::compile_error),
                         .message = trial.verdict.message};
        return;
      }
      suspect.has_same_code =
          suspect.specimen.alteration().edit && code_of(*base_, suspect.specimen) == original;
      if (!suspect.has_same_code) suspect.fault = base_->find_fault(suspect.specimen);
    });
    if (suspect.fault || suspect.has_same_code) suspect.specimen.drop_code();
    if (report) report(at + 1, suspects.size());
  }
}

void Gauntlet::run_at_edges(std::span<Suspect> suspects, const Report& report) {
  for (std::size_t at = 0; at < edges_.size(); ++at) {
    std::vector<Suspect*> at_large;
    for (Suspect& suspect : suspects) {
      if (!suspect.fault && !suspect.has_same_code) at_large.push_back(&suspect);
    }
    if (at_large.empty()) return;
    Testbed testbed(base_->lab(), edges_[at], base_->configuration());
    for (Suspect* suspect : at_large) {
      attempt(*suspect, [&] { testbed.start_compiling(suspect->specimen); });
    }
    for (Suspect* suspect : at_large) {
      attempt(*suspect, [&] { suspect->fault = testbed.find_fault(suspect->specimen); });
    }
    if (report) report(at + 1, edges_.size());
  }
}

}  // namespace burnish::probe
