#include "probe/probe.hpp"

#include <cerrno>
#include <iostream>

#include "cli/flags.hpp"
#include "cli/probe_summary.hpp"
#include "cli/progress.hpp"
#include "core/format.hpp"
#include "probe/evidence_json.hpp"
#include "probe/sources.hpp"
#include "recipe/json.hpp"

namespace burnish::cli {
namespace {

int status_of(probe::Ruling ruling) {
  if (ruling == probe::Ruling::pass) return exit_success;
  return ruling == probe::Ruling::fail ? exit_measured_failure : exit_nothing_established;
}

probe::ProbeOptions options_for(const ProbeFlags& flags) {
  probe::ProbeOptions options;
  options.selection = selection_of(flags.problem);
  if (flags.seed) options.selection.seed = parse_count("--seed", *flags.seed, 0);
  if (flags.policy) {
    options.policy = static_cast<AdapterPolicy>(
        parse_word("--adapter-policy", *flags.policy, adapter_policy_names()));
  }
  if (flags.shapes) options.shapes = parse_count("--shapes", *flags.shapes, 0, 10'000);
  if (flags.seeds) options.seeds = parse_count("--seeds", *flags.seeds, 1, 1000);
  options.mutates = flags.mutate || !flags.mutants.empty();
  options.mutants = flags.mutants;
  options.artifact_folder = flags.artifacts.value_or("");
  options.timeout = timeout_of(flags.limits);
  options.compile = compile_options_of(flags.limits);
  options.program = program_invocation_name;
  return options;
}

void prepare_outputs(const ProbeFlags& flags) {
  if (flags.artifacts) {
    std::error_code error;
    std::filesystem::create_directories(*flags.artifacts, error);
    if (!std::filesystem::is_directory(*flags.artifacts, error)) {
      throw InputError({.file = "--artifacts"},
                       formatted("cannot make the folder '{}'", *flags.artifacts));
    }
  }
  if (flags.file) require_expendable("-o", *flags.file, flags.problem.recipe);
  if (flags.junit) require_expendable("--junit", *flags.junit, flags.problem.recipe);
  if (flags.file && flags.file == flags.junit) {
    throw InputError("-o and --junit name the same file");
  }
}

void save(const probe::Evidence& evidence, const std::string& json, const ProbeFlags& flags) {
  std::vector<Path> files{flags.file.value_or(""), flags.junit.value_or("")};
  if (flags.artifacts) {
    for (const char* name : {"evidence.json", "junit.xml"}) {
      files.push_back(Path(*flags.artifacts) / name);
    }
  }
  for (const Path& file : files) probe::require_no_source(file, evidence);

  const auto write_evidence = [&](std::ostream& out) { out << json << '\n'; };
  const auto write_junit = [&](std::ostream& out) {
    probe::write_junit(out, JsonField::parse(json, "the evidence"));
  };
  if (flags.file) replace_file(*flags.file, write_evidence);
  if (flags.junit) replace_file(*flags.junit, write_junit);
  if (!flags.artifacts) return;
  replace_entry(Path(*flags.artifacts) / "evidence.json", write_evidence);
  replace_entry(Path(*flags.artifacts) / "junit.xml", write_junit);
}

// Intact evidence of a failure is still a failure.
int check_evidence(const ProbeFlags& flags, Output output) {
  const std::string& recipe = flags.problem.recipe;
  const probe::Audit audit = probe::audit(
      *flags.check, recipe.empty() ? std::nullopt : std::optional<Path>(recipe), flags.artifacts);
  const bool is_intact = audit.problems.empty();
  const probe::Ruling ruling = is_intact ? audit.ruling : probe::Ruling::fail;
  if (output == Output::json) {
    std::cout << dump({{"verdict", name_of(ruling)},
                       {"intact", is_intact},
                       {"recorded_verdict", name_of(audit.ruling)},
                       {"problems", audit.problems}})
              << '\n';
  } else if (is_intact) {
    std::cout << formatted("The evidence holds: {} and {} are as it records. Its verdict: {}\n",
                           counted(audit.sources, "source"), counted(audit.artifacts, "artifact"),
                           name_of(ruling));
  } else {
    std::cout << formatted("The evidence does not hold:\n  {}\n", joined(audit.problems, "\n  "));
  }
  return status_of(ruling);
}

}  // namespace

int run_probe(const ProbeFlags& flags, Output output) {
  if (flags.check) return check_evidence(flags, output);
  if (flags.problem.recipe.empty()) {
    throw InputError("RECIPE is required (--help lists what is accepted)");
  }
  const Recipe recipe = read_recipe(flags.problem.recipe);
  probe::ProbeOptions options = options_for(flags);
  prepare_outputs(flags);
  const std::unique_ptr<Store> store = store_to_read(flags.store);

  ProgressLine progress;
  options.on_progress = [&](const std::string& activity) { progress.show(activity); };
  const probe::Evidence evidence = probe::run(recipe, store.get(), options);
  progress.clear();
  const std::string json = probe::to_json(evidence);
  if (output == Output::text) print_summary(std::cout, evidence, flags.artifacts);
  save(evidence, json, flags);
  if (output == Output::json) std::cout << json << '\n';
  return status_of(evidence.ruling());
}

}  // namespace burnish::cli
