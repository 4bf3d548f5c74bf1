// One shape and seed, with its right answers, on which specimens are run.
#pragma once

#include "probe/specimen.hpp"
#include "tune/runner.hpp"

namespace burnish::probe {

// What all of a probe's testbeds share.
struct Lab {
  Workshop* workshop = nullptr;
  std::optional<Seconds> timeout{};
  std::size_t listed_elements = 0;
  bool uses_reference = true;
  bool trusts_default = false;               // If there is no reference.
  std::optional<Milliseconds> usual_time{};  // Of the unchanged kernel, for deadlines.
  bool needs_alignment = false;              // Seen to fail with less than the recipe promises.
  // By the shared choices' alternatives, which may change types and values; then by output.
  using Noise = std::map<std::string, std::map<std::string, double>>;
  Noise rounding_noise{};

  // A tiny shape's few results can be near zero by cancellation, and so say nothing of the scale of
  // its rounding errors. This tells later testbeds with its alternatives what that is at `problem`.
  void learn_scale(const Problem& problem);

  Path dump_folder(std::string_view name) const;
};

struct Fault {
  std::string code{};  // An outcome's name, or one of the codes in docs/probe.md.
  std::string message{};
};
std::optional<Fault> fault_in(const Verdict& verdict);

// Whether the code ran to its end, if to no good.
bool ran_to_end(const Verdict& verdict);

class Testbed : public Pinned {
 public:
  // Borrows the lab, and the configuration's kernel.
  Testbed(Lab& lab, Problem problem, Configuration configuration);

  Lab& lab() const { return *lab_; }
  const Problem& problem() const { return problem_; }
  const Configuration& configuration() const { return configuration_; }
  const Workload& workload() const { return workload_; }
  bool has_answers() const { return oracle_.has_answers(); }
  const Baseline& establish() { return oracle_.establish(); }

  void share_scale();  // As Lab::learn_scale, with the answers that it has.

  Draft draft() { return drafter_.draft(configuration_); }
  void start_compiling(Specimen& specimen);
  Build::Result build(Specimen& specimen);

  // Each set of inputs and each poison, ending on the first set; then a second launch after any
  // `once` stages.
  Exam full_exam() const;
  Measurement examine(Specimen& specimen, Exam exam, const Placement& placement = {});

  Verdict run_trial(Specimen& specimen);  // As tuning would, with its many launches.

  // With the buffers against guard pages. It takes for granted that nothing is written outside.
  std::optional<Fault> find_stray_read(Specimen& specimen);
  // Says in the message which buffer it was.
  void locate(Specimen& specimen, Fault& stray_read);
  // In the strict build, if there is one and it compiles. The usual build must have passed.
  bool can_be_strict(Specimen& specimen);
  std::optional<Fault> find_inner_fault(Specimen& specimen);
  // The full exam, then stray reads, then the strict build.
  std::optional<Fault> find_fault(Specimen& specimen);

 private:
  Runner& runner_for(const Placement& placement);
  bool runs_with(Specimen& specimen, const Placement& placement);
  Placement::Kind closest_to_end() const;

  Lab* lab_;
  Problem problem_;
  Configuration configuration_;
  Workload workload_;
  PerInputSet<Scope> scopes_;
  Drafter drafter_;
  std::optional<Space> stand_ins_;
  Oracle oracle_;
  std::map<Placement, Runner> runners_;
};

}  // namespace burnish::probe
