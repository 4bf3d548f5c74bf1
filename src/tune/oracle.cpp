#include "tune/oracle.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "device/backends.hpp"

namespace burnish {

Oracle::Oracle(Workshop& workshop, const Problem& problem, const Workload& workload,
               OracleOptions options)
    : workshop_(&workshop), problem_(&problem), workload_(&workload), options_(std::move(options)) {
  if (!workload.needs_reference() || !options_.uses_reference) return;
  if (problem.recipe->reference) {
    adopt_reference(*problem.recipe->reference);
  } else if (options_.stand_ins != nullptr) {
    adopt_stand_in(*options_.stand_ins);
  }
}

Oracle::~Oracle() {
  if (fixture_) workshop_->release_fixture(*fixture_, Fixture::bytes_for(*workload_));
}

DeviceInfo Oracle::device_for(const Kernel& kernel) {
  if (kernel.backend == problem_->device.id.backend) return problem_->device;
  return workshop_->find_device({.backend = kernel.backend});
}

void Oracle::adopt_reference(const Kernel& reference) {
  if (reference.launcher) {  // It needs no compiler.
    where_ = reference.where;
    device_ = workshop_->inventory(Backend::cpu).at({});
    draft_ = {.hosted = reference};
    for (const Buffer& buffer : problem_->recipe->buffers) {
      if (buffer.spec.access != Access::scratch) draft_->program.buffers.push_back(buffer.spec);
    }
    return;
  }
  try {
    adopt({.kernel = &reference}, device_for(reference));
  } catch (const SystemError& error) {
    throw InputError(reference.where, formatted("the reference cannot run here: {}", error.what()));
  }
}

// From the recipe as written, so that --kernel and --set do not change what is trusted.
void Oracle::adopt_stand_in(const Space& space) {
  for (const Kernel& kernel : problem_->recipe->kernels) {
    DeviceInfo device;
    try {
      device = device_for(kernel);
    } catch (const SystemError&) {
      continue;
    }
    const auto in_play = std::ranges::find(space.kernels(), kernel.name, &Kernel::name);
    std::optional<KernelSpace> own;
    const KernelSpace& part = in_play == space.kernels().end() || problem_->is_narrowed
                                  ? own.emplace(kernel, problem_->scope_on(device))
                                  : space.parts()[in_play - space.kernels().begin()];
    if (part.size() == 0) continue;
    const Configuration configuration{.kernel = &kernel,
                                      .parameters = values_at(part.axes(), part.defaults())};
    stand_in_ = label_of(kernel.name, configuration.parameters);
    adopt(configuration, device);
    return;
  }
  throw InputError(problem_->kernels.front().where,
                   "there is no reference, and no default to stand in for one");
}

void Oracle::adopt(const Configuration& configuration, const DeviceInfo& device) {
  where_ = configuration.kernel->where;
  device_ = device;
  draft_ = workshop_->drafter_for(*problem_, device).draft(configuration);
}

void Oracle::start_compiling() {
  if (draft_ && !build_) build_.emplace("reference", *draft_, workshop_->compilers());
}

Reference Oracle::finish_reference() {
  build_->wait(workshop_->supervisor());
  const std::optional<Seconds>& timeout = options_.timeout;
  const std::string label =
      stand_in_ ? formatted("the default ({}), which stands in for a reference,", *stand_in_)
                : "the reference";
  auto [trial, candidate] = build_->finish(scopes_of(*problem_, *workload_, device_), device_);
  if (!candidate) {
    const bool has_log = trial.verdict.outcome == Outcome::compile_error;
    throw InputError(where_, formatted("{} {}", label,
                                       has_log ? "does not compile:\n" + trial.compile_log
                                               : "cannot run: " + trial.verdict.message));
  }
  // A plain reference may be far slower than any candidate.
  const Seconds allowed = stand_in_ ? timeout.value_or(Seconds(60))
                                    : std::max(timeout.value_or(Seconds(0)), Seconds(600));
  return {.label = label,
          .where = where_,
          .device = device_,
          .candidate = std::move(*candidate),
          .deadlines = {.setup = allowed, .first_launch = allowed, .launch = allowed}};
}

Baseline Oracle::ask_worker(const Establish& request) {
  Answer answer = workshop_->worker().call(request);
  if (const auto* death = std::get_if<Death>(&answer); death != nullptr && request.reference) {
    throw InputError(where_, formatted("{} {}", request.reference->label, death->text()));
  }
  return std::get<Baseline>(reply_in(std::move(answer), "the worker"));
}

Baseline Oracle::ask_caller(const Reference& reference) {
  const Fixture fixture(*workload_, workshop_->fixture_file(), *fixture_);
  const std::unique_ptr<Device> host = open_device(device_, Attachment());
  Baseline baseline = establish_baseline(*workload_, fixture, reference, host.get(), [](auto) {});
  Hasher answers;
  for (std::size_t set = 0; set < input_set_count; ++set) {
    for (std::size_t index = 0; index < workload_->buffers.size(); ++index) {
      const std::span<const std::byte> answer = fixture.expected(set, index);
      answers.add(digest_of({reinterpret_cast<const char*>(answer.data()), answer.size()}));
    }
  }
  draft_->digest = answers.digest();
  return baseline;
}

const Oracle& Oracle::identified() {
  if (is_callback()) establish();
  return *this;
}

const Baseline& Oracle::establish() {
  if (baseline_) return *baseline_;
  start_compiling();
  if (!fixture_) fixture_ = workshop_->reserve_fixture(Fixture::bytes_for(*workload_));
  Establish request{.fixture = {.offset = *fixture_, .workload = *workload_}};
  // While the reference compiles.
  reply_in(
      workshop_->worker().call(MakeInputs{.fixture = request.fixture, .device = problem_->device}),
      "the worker");
  if (draft_) request.reference = finish_reference();
  Baseline baseline = is_callback() ? ask_caller(*request.reference) : ask_worker(request);
  settle(baseline);
  return baseline_.emplace(std::move(baseline));
}

void Oracle::settle(Baseline& baseline) const {
  for (std::size_t at = 0; at < baseline.buffers.size(); ++at) {
    auto& [tolerance, peak, caveat, objection] = baseline.buffers[at];
    if (!options_.is_lenient && !objection.empty()) throw InputError(objection);
    const auto least = options_.least_absolutes.find(workload_->buffers[at].name);
    if (tolerance.is_derived && least != options_.least_absolutes.end()) {
      tolerance.least_absolute = least->second;
    }
  }
}

}  // namespace burnish
