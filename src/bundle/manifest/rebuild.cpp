#include "bundle/manifest/rebuild.hpp"

#include <algorithm>

#include "bundle/describe.hpp"
#include "bundle/digests.hpp"
#include "bundle/model/fit.hpp"
#include "core/format.hpp"
#include "plan/resolve.hpp"
#include "tune/build.hpp"

namespace burnish::bundle {
namespace {

std::vector<Nominee*> nominees_of(ManifestTarget& target) {
  std::vector<Nominee*> nominees;
  nominees.reserve(target.entries.size());
  for (ManifestEntry& entry : target.entries) nominees.push_back(&entry.nominee);
  return nominees;
}

// The driver that runs it builds it.
Program as_opencl_source(const ManifestEntry& entry, const Draft& draft) {
  Program program = draft.program;
  if (entry.signatures.size() != program.stages.size()) {
    throw InputError(entry.where, formatted("it has {}, and the kernel now has {}",
                                            counted(entry.signatures.size(), "signature"),
                                            counted(program.stages.size(), "stage")));
  }
  std::vector<Binary> binaries(draft.units.size());
  for (std::size_t at = 0; at < binaries.size(); ++at) {
    add_portable_source(draft.units[at], binaries[at]);
    binaries[at].entries.resize(draft.units[at].entries.size());
  }
  for (std::size_t at = 0; at < program.stages.size(); ++at) {
    const ProgramStage& stage = program.stages[at];
    binaries[stage.binary].entries[stage.entry] = {
        .function = draft.units[stage.binary].entries[stage.entry],
        .signature = entry.signatures[at]};
  }
  for (Binary& binary : binaries) {
    program.binaries.push_back(std::make_shared<Binary>(std::move(binary)));
  }
  return program;
}

Draft for_capability(Draft draft, std::int64_t capability) {
  for (Unit& unit : draft.units) {
    unit.device.architecture = formatted("sm_{}", capability);
    unit.key = Hasher().add(unit.key, unit.device.architecture).digest();
  }
  return draft;
}

void take_ptx_from(const Program& older, Program& program) {
  for (std::size_t at = 0; at < program.binaries.size(); ++at) {
    Binary binary = *program.binaries[at];
    binary.portable = older.binaries[at]->portable;
    binary.needs = older.binaries[at]->needs;
    program.binaries[at] = std::make_shared<Binary>(std::move(binary));
  }
}

class Rebuilder {
 public:
  Rebuilder(Workshop& workshop, const RebuildOptions& options)
      : workshop_(&workshop), options_(&options) {}

  // Leaves it the entries that can be compiled here, which may be none.
  void adapt(ManifestTarget& target) {
    if (digest_of_sources(target.sites, nominees_of(target)) != target.sources_digest) {
      note(target,
           "the recipe or its sources have changed since its entries were checked and timed");
    }
    const Backend backend = target.device.id.backend;
    if (backend == Backend::opencl) return;
    if (backend == Backend::cpu) adopt_architecture(target);
    try {
      workshop_->toolchain(target.device);
    } catch (const SystemError& error) {
      if (backend != Backend::cuda) throw;
      note(target, formatted("its CUDA entries are left out: {}", error.what()));
      target.entries.clear();
    }
  }

  void start_compiling(const ManifestTarget& target) {
    const DeviceInfo& device = target.device;
    if (device.id.backend == Backend::opencl) return;
    for (const ManifestEntry& entry : target.entries) {
      const Configuration& configuration = entry.nominee.configuration;
      const Draft draft = workshop_->drafter_for(target.sites[entry.nominee.home].problem, device)
                              .draft_to_ship(configuration);
      const std::string& kernel = configuration.kernel->name;
      builds_.try_emplace(&entry, kernel, draft, workshop_->compilers());
      const std::optional<std::int64_t>& oldest = options_->oldest_capability;
      if (device.id.backend == Backend::cuda && oldest && *oldest < device.compute_capability) {
        older_builds_.try_emplace(&entry, kernel, for_capability(draft, *oldest),
                                  workshop_->compilers());
      }
    }
  }

  runtime::BundledTarget finish(ManifestTarget& target, const runtime::BundledRecipe& described) {
    std::vector<Program> programs;
    for (const ManifestEntry& entry : target.entries) {
      options_->on_progress("compiling " + entry.nominee.name());
      const Problem& home = target.sites[entry.nominee.home].problem;
      programs.push_back(
          home.device.id.backend == Backend::opencl
              ? as_opencl_source(entry, bare_draft(entry.nominee.configuration, home, shelf_))
              : compiled(entry, target));
      require_launchable(entry, programs.back(), home);
    }
    runtime::BundledTarget result =
        describe_target(described, target.sites, nominees_of(target), std::move(programs));
    result.is_verified = target.is_verified;
    fit_model(described, result, target.error);
    return result;
  }

  std::vector<std::string> take_notes() { return std::move(notes_); }

 private:
  void note(const ManifestTarget& target, std::string_view text) {
    notes_.push_back(formatted("{}: {}", target.where.file, text));
  }

  // Code that needed no instruction set of one architecture will do for another.
  void adopt_architecture(ManifestTarget& target) {
    const std::string& here = workshop_->inventory(Backend::cpu).at({}).architecture;
    if (target.device.architecture == here) return;
    const std::size_t dropped = std::erase_if(
        target.entries, [](const ManifestEntry& each) { return !each.needs.empty(); });
    if (dropped > 0) {
      note(target, formatted("what needs instruction sets of {} is left out, since this is {}",
                             printable(target.device.architecture, 100), here));
    }
    target.device.architecture = here;
    target.device.instruction_sets.clear();
    target.device.vector_bytes = DeviceInfo().vector_bytes;
    for (Site& site : target.sites) site.problem.device = target.device;
  }

  Program compiled(const ManifestEntry& entry, const ManifestTarget& target) {
    const Build& build = builds_.at(&entry);
    build.wait(workshop_->supervisor());
    if (const auto error = build.compile_error()) {
      throw InputError(entry.where,
                       formatted("{} does not compile: {}", entry.nominee.name(), *error));
    }
    Program program = build.program();
    if (!older_builds_.contains(&entry)) return program;
    const Build& older = older_builds_.at(&entry);
    older.wait(workshop_->supervisor());
    if (const auto error = older.compile_error()) {
      note(target, formatted("{} is not offered on older GPUs: {}", entry.nominee.name(), *error));
    } else {
      take_ptx_from(older.program(), program);
    }
    return program;
  }

  static void require_launchable(const ManifestEntry& entry, const Program& program,
                                 const Problem& home) try {
    resolve(program, home.scope(), home.device);
  } catch (const std::runtime_error& error) {
    throw InputError(entry.where, formatted("{} no longer fits the recipe: {}",
                                            entry.nominee.name(), error.what()));
  }

  Workshop* workshop_;
  const RebuildOptions* options_;
  SourceShelf shelf_;
  std::map<const ManifestEntry*, Build> builds_;
  std::map<const ManifestEntry*, Build> older_builds_;  // For their PTX.
  std::vector<std::string> notes_;
};

}  // namespace

std::vector<std::string> rebuild_targets(Workshop& workshop, std::vector<ManifestTarget> targets,
                                         const RebuildOptions& options,
                                         runtime::BundledRecipe& described) {
  Rebuilder rebuilder(workshop, options);
  for (ManifestTarget& target : targets) rebuilder.adapt(target);
  std::erase_if(targets, [](const ManifestTarget& target) { return target.entries.empty(); });
  for (const ManifestTarget& target : targets) rebuilder.start_compiling(target);
  for (ManifestTarget& target : targets) {
    described.targets.push_back(rebuilder.finish(target, described));
  }
  return rebuilder.take_notes();
}

}  // namespace burnish::bundle
