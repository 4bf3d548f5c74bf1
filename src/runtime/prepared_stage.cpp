#include "runtime/prepared_stage.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "device/backends.hpp"
#include "runtime/shape.hpp"

namespace burnish::runtime {
namespace {

bool overlap(const Extent& a, const Extent& b) {
  return a.owner == b.owner && a.start < b.start + b.bytes && b.start < a.start + a.bytes;
}

bool is_owned(const PlannedBuffer& buffer) {
  return buffer.access == Access::scratch || buffer.is_fixed;
}

[[noreturn, gnu::cold]] void refuse_fixed_name(std::string_view name,
                                               std::span<const BufferSpec> specs) {
  std::vector<std::string> known;
  for (const BufferSpec& spec : specs) {
    if (spec.fixed) known.push_back(spec.name);
  }
  throw InputError(unknown_name("fixed buffer", name, known));
}

}  // namespace

Scope scope_of(const Selector& selector, const Shape& shape) {
  Scope scope(nullptr, device_values(selector.device()));
  for (const auto& [name, value] : values_of(selector.recipe(), shape)) scope.set(name, value);
  for (const auto& [name, usual] : selector.recipe().scalars) {
    scope.set(name, usual.evaluate(scope));
  }
  return scope;
}

[[gnu::cold]] PreparedStage::PreparedStage(const Selector& selector, const Query& query,
                                           Attachment attachment,
                                           std::span<const FixedBuffer> fixed, Fixity fixity)
    : fixity_(fixity) {
  const std::vector<Rating> ranking = selector.rank(query);
  selector.require_usable(ranking, query);
  const Scope shape = scope_of(selector, query.shape);
  device_ = open_device(selector.device(), attachment);
  const Visit visit(*device_);

  std::exception_ptr first_refusal;
  for (const Rating& rating : ranking) {
    if (!rating.is_usable()) break;
    pick_ = rating;
    if (first_refusal) pick_.match = Match::fallback;
    bool is_entry_at_fault = true;  // And not the caller or the moment, as when memory runs out.
    try {
      const std::vector<ArgumentOrigin> origins = load(shape);
      is_entry_at_fault = false;
      allocate();
      is_entry_at_fault = true;
      executor_.emplace(*device_, plan_, modules_, spans_);
      is_entry_at_fault = false;
      scalars_.emplace(selector.recipe(), rating.offer->entry->program, shape, origins, *executor_);
      connect_ports();
      check_fixed(fixed);
      require_all_fixed(fixed);
      take_fixed(fixed);
      device_->wait();
      if (fixity == Fixity::final) free_packed_inputs();
      return;
    } catch (...) {
      unload();  // While the context is ours.
      if (!is_entry_at_fault) throw;
      if (!first_refusal) first_refusal = std::current_exception();
    }
  }
  std::rethrow_exception(first_refusal);
}

[[gnu::cold]] PreparedStage::~PreparedStage() {
  try {
    const Visit visit(*device_);
    unload();
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the context has gone, with all it
                                  // held.
  }
}

[[gnu::cold]] void PreparedStage::wait_for_launches() noexcept {
  try {
    const Visit visit(*device_);
    device_->wait_for_former_queue();
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): then nothing of it still runs.
  }
}

[[gnu::cold]] void PreparedStage::unload() {
  while (!loans_.empty()) end_loan(loans_.back().memory);
  executor_.reset();
  spans_.clear();
  memory_.clear();
  modules_.clear();
}

[[gnu::cold]] std::vector<ArgumentOrigin> PreparedStage::load(const Scope& shape) {
  const BundledEntry& entry = *pick_.offer->entry;
  std::vector<ArgumentOrigin> origins;
  plan_ = resolve(entry.program, shape, device_->info(),
                  [&](const ArgumentOrigin& origin) { origins.push_back(origin); });
  for (std::vector<Step>* steps : {&plan_.prepare, &plan_.launch}) {
    for (Step& step : *steps) {
      if (auto* launch = std::get_if<LaunchStep>(&step)) {
        launch->geometry.needs_all_threads = entry.needs_all_threads;
      }
    }
  }
  for (std::size_t at = 0; at < entry.code.size(); ++at) {
    modules_.push_back(load_module(entry.code[at], *entry.program.binaries[at]));
  }
  return origins;
}

// CUDA refuses a cubin that is not its own. An OpenCL driver cannot be trusted to.
[[gnu::cold]] std::unique_ptr<Module> PreparedStage::load_module(const Code& code,
                                                                 const Binary& binary) {
  const DeviceInfo& here = device_->info();
  const DeviceInfo& made_on = pick_.offer->target->device;
  const bool is_same_driver = here.name == made_on.name && here.driver == made_on.driver &&
                              here.architecture == made_on.architecture;
  try {
    if (here.id.backend != Backend::opencl || (is_same_driver && !code.native.empty())) {
      return device_->load(code.native);
    }
  } catch (const DeviceError&) {
    if (code.portable.empty()) throw;
  }
  return device_->load_portable(code.portable, binary.portable_options);
}

[[gnu::cold]] void PreparedStage::allocate() {
  owned_bytes_ = 0;
  loans_.reserve(plan_.buffers.size());
  for (const PlannedBuffer& buffer : plan_.buffers) {
    memory_.push_back(is_owned(buffer) ? device_->allocate(buffer.bytes())
                                       : std::make_unique<Memory>());
    spans_.push_back({.memory = memory_.back().get(), .bytes = buffer.bytes()});
    if (is_owned(buffer)) owned_bytes_ += buffer.bytes();
  }
}

[[gnu::cold]] void PreparedStage::connect_ports() {
  const BundledEntry& entry = *pick_.offer->entry;
  for (const BufferSpec& spec : entry.program.buffers) {
    if (spec.access == Access::scratch || spec.fixed) continue;
    Port& port = ports_.emplace_back(Port{.spec = &spec});
    const auto planned = std::ranges::find(plan_.buffers, spec.name, &PlannedBuffer::name);
    if (planned == plan_.buffers.end()) continue;
    port.planned = &*planned;
    port.bytes = planned->bytes();
    port.alignment = entry.alignment_for(spec, *planned);
    port.memory = memory_[planned - plan_.buffers.begin()].get();
  }
  for (const Port& output : ports_) {
    if (output.planned == nullptr || !output.planned->is_output()) continue;
    for (const Port& other : ports_) {
      if (other.planned == nullptr || (other.planned->is_output() && &other <= &output)) continue;
      kept_apart_.emplace_back(&output, &other);
    }
  }
}

[[gnu::cold]] void PreparedStage::check_fixed(std::span<const FixedBuffer> fixed) const {
  const std::vector<BufferSpec>& specs = pick_.offer->entry->program.buffers;
  for (const FixedBuffer& given : fixed) {
    const auto spec = std::ranges::find(specs, given.name, &BufferSpec::name);
    if (spec == specs.end() || !spec->fixed) refuse_fixed_name(given.name, specs);
    if (std::ranges::count(fixed, given.name, &FixedBuffer::name) > 1) {
      throw InputError(formatted("fixed buffer '{}' is given twice", given.name));
    }
    const auto buffer = std::ranges::find(plan_.buffers, given.name, &PlannedBuffer::name);
    if (buffer == plan_.buffers.end()) continue;
    if (given.data == nullptr) throw InputError(formatted("fixed buffer '{}' is null", given.name));
    const auto handle = reinterpret_cast<std::uintptr_t>(given.data);
    const std::size_t bytes =
        given.is_on_device ? device_->locate(handle, given.bytes).bytes : given.bytes;
    if (bytes < buffer->bytes()) {
      throw InputError(formatted("fixed buffer '{}' has {} bytes, and this shape needs {}",
                                 given.name, bytes, buffer->bytes()));
    }
  }
}

[[gnu::cold]] void PreparedStage::require_all_fixed(std::span<const FixedBuffer> fixed) const {
  for (const PlannedBuffer& buffer : plan_.buffers) {
    if (buffer.is_fixed && std::ranges::count(fixed, buffer.name, &FixedBuffer::name) == 0) {
      throw InputError(formatted("the request lacks fixed buffer '{}'", buffer.name));
    }
  }
}

[[gnu::cold]] void PreparedStage::take_fixed(std::span<const FixedBuffer> fixed) {
  for (const FixedBuffer& given : fixed) {
    const auto buffer = std::ranges::find(plan_.buffers, given.name, &PlannedBuffer::name);
    if (buffer == plan_.buffers.end()) continue;
    const Span ours = spans_[buffer - plan_.buffers.begin()];
    end_loan(ours.memory);
    if (!given.is_on_device) {
      device_->copy_in(ours, static_cast<const std::byte*>(given.data));
      continue;
    }
    Memory theirs;
    theirs.handle = reinterpret_cast<std::uintptr_t>(given.data);
    const Extent extent = device_->locate(theirs.handle, ours.bytes);
    // An OpenCL call may be bound to a sub-buffer of ours, which no handle can redirect.
    if (given.is_lent && fixity_ == Fixity::replaceable && extent.start % buffer->alignment == 0 &&
        device_->info().id.backend != Backend::opencl) {
      loans_.push_back({.memory = ours.memory,
                        .own_handle = std::exchange(ours.memory->handle, theirs.handle),
                        .extent = extent});
    } else {
      device_->copy(ours, {.memory = &theirs, .bytes = ours.bytes});
    }
  }
  executor_->prepare();
}

[[gnu::cold]] void PreparedStage::end_loan(const Memory* memory) {
  const auto loan = std::ranges::find(loans_, memory, &Loan::memory);
  if (loan == loans_.end()) return;
  loan->memory->handle = loan->own_handle;
  loans_.erase(loan);
}

void PreparedStage::set_fixed(std::span<const FixedBuffer> fixed) {
  if (fixity_ == Fixity::final) throw InputError("the stage was prepared without will_set_fixed");
  check_fixed(fixed);
  const Visit visit(*device_);
  take_fixed(fixed);
}

// What only the `once` stages use, such as weights before they are packed.
[[gnu::cold]] void PreparedStage::free_packed_inputs() {
  for (std::size_t at = 0; at < plan_.buffers.size(); ++at) {
    if (!is_owned(plan_.buffers[at]) || is_used_in(plan_.launch, at)) continue;
    memory_[at].reset();
    owned_bytes_ -= plan_.buffers[at].bytes();
  }
}

void PreparedStage::refuse(const Port& port, std::uint64_t handle) {
  const std::string& name = port.spec->name;
  if (handle == 0) throw InputError(formatted("buffer '{}' is null", name));
  if (port.extent.bytes < port.bytes) {
    throw InputError(formatted("buffer '{}' has {} bytes, and this shape needs {}", name,
                               port.extent.bytes, port.bytes));
  }
  throw InputError(formatted("buffer '{}' is at {:#x}, and must be aligned to {} bytes", name,
                             port.extent.start, port.alignment));
}

void PreparedStage::launch(std::span<void* const> buffers, std::span<const double> scalars) {
  if (buffers.size() != ports_.size()) [[unlikely]] {
    std::vector<std::string> names(ports_.size());
    std::ranges::transform(ports_, names.begin(), [](const Port& port) { return port.spec->name; });
    refuse_count("buffer", names, buffers.size());
  }
  for (std::size_t at = 0; at < buffers.size(); ++at) {
    Port& port = ports_[at];
    if (port.memory == nullptr) continue;
    const auto handle = reinterpret_cast<std::uintptr_t>(buffers[at]);
    if (handle == 0) {
      refuse(port, handle);
    }
    port.extent = device_->locate(handle, port.bytes);
    const bool is_aligned = (port.extent.start & (port.alignment - 1)) == 0;
    if (!is_aligned || port.extent.bytes < port.bytes) {
      refuse(port, handle);
    }
    for (const Loan& loan : loans_) {
      if (port.planned->is_output() && overlap(port.extent, loan.extent)) [[unlikely]] {
        throw InputError(formatted("output '{}' overlaps a fixed buffer", port.spec->name));
      }
    }
    port.memory->handle = handle;
  }
  for (const auto& [output, other] : kept_apart_) {
    if (overlap(output->extent, other->extent)) [[unlikely]] {
      throw InputError(
          formatted("output '{}' overlaps '{}'", output->spec->name, other->spec->name));
    }
  }
  scalars_->set(scalars);
  const Visit visit(*device_);
  executor_->launch();
}

}  // namespace burnish::runtime
