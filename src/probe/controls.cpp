#include "probe/controls.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "plan/resolve.hpp"
#include "probe/sources.hpp"

namespace burnish::probe {
namespace {

constexpr std::string_view shrunken_grid = "shrunken_grid";

struct Planned {
  Control control{};
  std::optional<Alteration> alteration{};  // None if the control is void as written.
};

Planned plan_mutation(const Mutation& mutation, std::span<const SourceEdit> sources) {
  Planned planned{.control = {.name = mutation.name, .kind = "mutation"}};
  std::size_t matches = 0;
  SourceEdit edit;
  for (const auto& [file, text] : sources) {
    for (std::size_t at = text.find(mutation.find); at != std::string::npos;
         at = text.find(mutation.find, at + 1)) {
      if (++matches == 1) {
        edit = {.file = file,
                .text = std::string(text).replace(at, mutation.find.size(), mutation.replace)};
      }
    }
  }
  if (matches == 1) {
    planned.alteration = {.edit = [edit] { return edit; }};
    return planned;
  }
  planned.control.ruling = Ruling::unverified;
  planned.control.code = matches == 0 ? "no_match" : "several_matches";
  planned.control.message =
      formatted("\"{}\" must occur once in the kernel's sources, and occurs {}",
                printable(mutation.find, 200), counted(matches, "time"));
  return planned;
}

Planned plan_skip(const std::string& stage) {
  const auto drop = [stage](Program& program) {
    std::erase_if(program.stages,
                  [&](const ProgramStage& each) { return each.spec.name == stage; });
  };
  return {.control = {.name = "skip:" + stage, .kind = "skipped_stage"},
          .alteration = Alteration{.rearrange = drop}};
}

// By one block, or one cluster, along the first side that has more.
std::optional<Planned> plan_shrink(const StageSpec& stage, const Scope& scope,
                                   const DeviceInfo& device) {
  if (stage.when && !stage.when->holds(scope)) return std::nullopt;
  const Geometry geometry = resolve_geometry(stage, scope, device);
  for (std::size_t axis = 0; axis < stage.grid.size(); ++axis) {
    const std::int64_t step = geometry.cluster.at(axis);
    if (geometry.grid.at(axis) <= step) continue;
    const Expression side(formatted("max(({}) - {}, {})", stage.grid[axis].text(), step, step),
                          stage.grid[axis].where());
    const auto shrink = [where = stage.grid[axis].text(), name = stage.name, axis,
                         side](Program& program) {
      for (ProgramStage& each : program.stages) {
        if (each.spec.name == name && axis < each.spec.grid.size() &&
            each.spec.grid[axis].text() == where) {
          each.spec.grid[axis] = side;
        }
      }
    };
    return Planned{.control = {.name = "shrink:" + stage.name, .kind = std::string(shrunken_grid)},
                   .alteration = Alteration{.rearrange = shrink}};
  }
  return std::nullopt;
}

std::vector<Planned> plan_controls(Testbed& base) {
  const Problem& problem = base.problem();
  const Configuration& configuration = base.configuration();
  const Draft draft = base.draft();
  const Scope shape = problem.scope();
  const Scope scope = first_step_scope(shape, configuration.parameters, draft.program.clock);

  std::vector<Planned> planned;
  const std::vector<SourceEdit> sources = read_sources(draft);
  for (const Mutation& mutation : problem.recipe->probing.mutations) {
    const std::string& kernel = configuration.kernel->name;
    if (mutation.kernel.value_or(kernel) != kernel ||
        (mutation.when && !mutation.when->holds(scope))) {
      continue;
    }
    planned.push_back(plan_mutation(mutation, sources));
  }
  for (const ProgramStage& stage : draft.program.stages) {
    planned.push_back(plan_skip(stage.spec.name));
    if (draft.refusal) continue;
    if (auto shrink = plan_shrink(stage.spec, scope, problem.device)) {
      planned.push_back(std::move(*shrink));
    }
  }
  for (const WorkloadBuffer& buffer : base.workload().buffers) {
    if (!buffer.is_output()) continue;
    planned.push_back({.control = {.name = "nudge:" + buffer.name, .kind = "outside_tolerance"},
                       .alteration = Alteration{.spoiled = buffer.name}});
  }
  return planned;
}

// A kernel that strides over its grid loses nothing by a smaller one. That is told from a check
// too weak to notice by the result: it is as near the truth as the unchanged kernel's.
bool is_as_accurate(Testbed& base, Specimen& changed, Specimen& unchanged) {
  Exam exam = base.full_exam();
  exam.listed_elements = 0;
  const std::vector<OutputReport> theirs = base.examine(changed, exam).findings.outputs;
  const std::vector<OutputReport> ours = base.examine(unchanged, exam).findings.outputs;
  const std::vector<WorkloadBuffer>& buffers = base.workload().buffers;
  return std::ranges::equal(theirs, ours, [&](const OutputReport& their, const OutputReport& our) {
    const auto buffer = std::ranges::find(buffers, our.name, &WorkloadBuffer::name);
    const double peak = base.establish().buffers[buffer - buffers.begin()].peak;
    const double rounding =
        is_float(buffer->type) ? 64 * traits_of(buffer->type).epsilon * peak : 0;
    return their.worst.error() <= std::max(2 * our.worst.error(), rounding);
  });
}

void conclude(Control& control, Suspect& suspect, Gauntlet& gauntlet) {
  const auto rule = [&](Ruling ruling, std::string code, std::string message) {
    control.ruling = ruling;
    control.code = std::move(code);
    control.message = std::move(message);
  };
  if (suspect.is_void()) {
    const bool compiled = suspect.fault->code != name_of(Outcome::compile_error);
    rule(Ruling::unverified, compiled ? "did_not_launch" : "did_not_compile",
         suspect.fault->message);
  } else if (suspect.fault) {
    rule(Ruling::pass, "rejected",
         formatted("{}: {}", suspect.fault->code, suspect.fault->message));
  } else if (control.kind == shrunken_grid &&
             is_as_accurate(gauntlet.base(), suspect.specimen, gauntlet.unchanged())) {
    rule(Ruling::pass, "no_effect", "the kernel does all its work on a smaller grid too");
  } else {
    rule(Ruling::unverified, "survived",
         suspect.has_same_code ? "it compiles to the same code" : "no check noticed it");
  }
}

Control positive_control(const std::optional<Fault>& fault) {
  Control control{.name = "unchanged", .kind = "positive", .code = "accepted"};
  if (!fault) return control;
  control.ruling = Ruling::fail;
  control.code = "rejected";
  control.message = formatted("{}: {}", fault->code, fault->message);
  return control;
}

}  // namespace

std::vector<Control> run_controls(Gauntlet& gauntlet) {
  std::vector<Planned> planned = plan_controls(gauntlet.base());
  std::vector<Suspect> suspects(1);  // The positive control runs just as the others do.
  for (const Planned& each : planned) {
    if (each.alteration) suspects.push_back({.specimen = Specimen(*each.alteration)});
  }
  gauntlet.run_at_base(suspects);
  gauntlet.run_at_edges(std::span(suspects).subspan(1));

  std::vector<Control> controls{positive_control(suspects.front().fault)};
  auto suspect = suspects.begin() + 1;
  for (Planned& each : planned) {
    if (each.alteration) conclude(each.control, *suspect++, gauntlet);
    controls.push_back(std::move(each.control));
  }
  return controls;
}

std::vector<Control> skipped_controls(Testbed& base, const std::optional<Failure>& failure) {
  std::vector<Control> controls{positive_control(
      failure ? std::optional(Fault{.code = failure->code, .message = failure->message})
              : std::nullopt)};
  for (Planned& each : plan_controls(base)) controls.push_back(std::move(each.control));
  for (Control& control : std::span(controls).subspan(failure ? 1 : 0)) {
    control.ruling = Ruling::unverified;
    control.code = "skipped";
    control.message = failure ? "the unchanged kernel fails" : "there is nothing to compare with";
  }
  return controls;
}

}  // namespace burnish::probe
