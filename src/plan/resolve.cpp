#include "plan/resolve.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "plan/arguments.hpp"

namespace burnish {
class Resolver {
 public:
  Resolver(const Program& program, const Scope& shape, const DeviceInfo& device,
           const std::function<void(const ArgumentOrigin&)>& on_argument)
      : program_(program),
        device_(device),
        on_argument_(on_argument),
        scope_(&shape, program.parameters) {}

  Plan resolve() && {
    add_buffers();
    for (const ProgramStage& stage : program_.stages) {
      if (stage.spec.once) add_stage(stage, plan_.prepare);
    }
    add_launch();
    return std::move(plan_);
  }

 private:
  friend class StepwisePlan;

  void add_buffers() {
    for (const BufferSpec& buffer : program_.buffers) {
      if (buffer.access != Access::scratch) add_buffer(buffer);
    }
    for (const BufferSpec& buffer : program_.buffers) {
      if (buffer.access == Access::scratch) add_buffer(buffer);
    }
  }

  void add_launch() {
    if (program_.clock) {
      add_ticks(*program_.clock);
    } else {
      add_launch_stages();
    }
  }

  void add_buffer(const BufferSpec& spec) {
    auto buffer = resolve_buffer(spec, scope_);
    if (!buffer) return;
    const std::size_t index = plan_.buffers.size();
    storage_[spec.name] = index;
    if (spec.clear) {
      plan_.launch.emplace_back(ClearStep{
          .buffer = index, .value = spec.clear->scalar(scope_, buffer->type, "the buffer")});
    }
    plan_.buffers.push_back(std::move(*buffer));
  }

  BufferIndex find(const std::string& name) const {
    const auto found = storage_.find(name);
    return found == storage_.end() ? BufferIndex() : found->second;
  }

  void add_launch_stages() {
    for (const ProgramStage& stage : program_.stages) {
      if (!stage.spec.once) add_stage(stage, plan_.launch);
    }
  }

  void add_stage(const ProgramStage& stage, std::vector<Step>& steps) {
    const StageSpec& spec = stage.spec;
    if (spec.when && !spec.when->holds(scope_)) return;
    const Entry& entry = program_.binaries[stage.binary]->entries[stage.entry];
    require_matching_kinds(spec, entry);
    add_symbol_copies(stage, steps);

    LaunchStep launch{.binary = stage.binary,
                      .function = entry.function,
                      .geometry = resolve_geometry(spec, scope_, device_)};
    for (std::size_t at = 0; at < spec.arguments.size(); ++at) {
      const ArgumentSpec& argument = spec.arguments[at];
      if (argument.kind == ArgumentSpec::Kind::buffer) {
        const BufferIndex index = find(argument.buffer());
        if (index) {
          require_matching_element(argument, entry.signature[at], plan_.buffers[*index].type);
        }
        launch.arguments.emplace_back(index);
      } else if (argument.kind == ArgumentSpec::Kind::local_memory) {
        const Scalar bytes = argument.expression.scalar(scope_, ElementType::u32, "a local size");
        // OpenCL refuses a size of zero.
        launch.arguments.emplace_back(LocalMemory{.bytes = std::max<std::size_t>(bytes.bits, 1)});
      } else {
        const Expression::Bindings bindings = argument.expression.bind(scope_);
        if (argument.kind == ArgumentSpec::Kind::fields) {
          launch.arguments.emplace_back(pack_argument(argument, entry.signature[at], bindings));
        } else {
          launch.arguments.emplace_back(convert_argument(argument, entry.signature[at], bindings));
        }
        if (spec.once || !on_argument_) continue;
        on_argument_({.step = steps.size(),
                      .position = at,
                      .tick = tick_,
                      .spec = &argument,
                      .parameter = &entry.signature[at]});
      }
    }
    steps.emplace_back(std::move(launch));
  }

  // A fixed buffer is copied at prepare time, another input once a launch, the rest before each
  // use.
  void add_symbol_copies(const ProgramStage& stage, std::vector<Step>& steps) {
    for (const auto& [symbol, buffer] : stage.spec.symbols) {
      const BufferIndex index = find(buffer);
      if (!index) continue;
      const auto [bound, is_first] = bound_buffers_.try_emplace({stage.binary, symbol}, buffer);
      if (bound->second != buffer) {
        throw InputError(stage.spec.where,
                         formatted("symbol '{}' is bound to two buffers", symbol));
      }
      if (!is_first && plan_.buffers[*index].access == Access::read) continue;
      (plan_.buffers[*index].is_fixed ? plan_.prepare : steps)
          .emplace_back(SymbolStep{.buffer = *index,
                                   .binary = stage.binary,
                                   .symbol = program_.binaries[stage.binary]->symbols.at(symbol)});
    }
  }

  void add_ticks(const Clock& clock) {
    const std::int64_t steps = clock.steps.integer(scope_);
    const auto most =
        static_cast<std::int64_t>(max_plan_steps / std::max(program_.stages.size(), 1UL));
    if (steps < 1 || steps > most) {
      clock.steps.fail(formatted("steps must be 1 to {}, not {}", most, steps));
    }
    const std::map<std::string, std::size_t> homes = storage_;
    for (tick_ = 0; tick_ < steps; ++tick_) {
      set_clock(scope_, clock, tick_);
      add_launch_stages();
      for (const auto& [first, second] : clock.swaps) swap_storage(clock.where, first, second);
    }
    bring_home(homes);
  }

  void swap_storage(const Location& where, const std::string& first, const std::string& second) {
    const BufferIndex a = find(first);
    const BufferIndex b = find(second);
    if (!a || !b) return;  // A kernel that works in place has no use for the other.
    if (plan_.buffers[*a].type != plan_.buffers[*b].type ||
        plan_.buffers[*a].layout != plan_.buffers[*b].layout) {
      throw InputError(where, formatted("'{}' and '{}' are swapped, so they need the same "
                                        "type, shape and strides",
                                        first, second));
    }
    std::swap(storage_[first], storage_[second]);
  }

  // After the swaps, the caller must find each buffer's contents in the buffer of that name.
  void bring_home(const std::map<std::string, std::size_t>& homes) {
    std::vector<CopyStep> returns;
    for (const auto& [name, home] : homes) {
      std::size_t holder = storage_[name];
      if (holder == home || plan_.buffers[home].access == Access::scratch) continue;
      if (plan_.buffers[holder].access != Access::scratch) {  // It is about to be overwritten.
        PlannedBuffer spare = plan_.buffers[holder];
        spare.access = Access::scratch;
        plan_.launch.emplace_back(CopyStep{.from = holder, .to = plan_.buffers.size()});
        holder = plan_.buffers.size();
        plan_.buffers.push_back(std::move(spare));
      }
      returns.push_back({.from = holder, .to = home});
    }
    plan_.launch.insert(plan_.launch.end(), returns.begin(), returns.end());
  }

  const Program& program_;
  const DeviceInfo& device_;
  const std::function<void(const ArgumentOrigin&)>& on_argument_;
  Scope scope_;
  std::int64_t tick_ = 0;
  Plan plan_;
  std::map<std::string, std::size_t> storage_;  // Where each name's contents are just now.
  std::map<std::pair<std::size_t, std::string>, std::string>
      bound_buffers_;  // By binary and symbol.
};

StepwisePlan::StepwisePlan(const Program& program, const Scope& shape, const DeviceInfo& device)
    : resolver_(std::make_unique<Resolver>(program, shape, device, no_visitor_)) {
  if (program.clock) set_clock(resolver_->scope_, *program.clock, 0);
  resolver_->add_buffers();
  homes_ = resolver_->storage_;
}

StepwisePlan::~StepwisePlan() = default;

Plan& StepwisePlan::plan() { return resolver_->plan_; }
BufferIndex StepwisePlan::holder_of(const std::string& name) const { return resolver_->find(name); }

void StepwisePlan::add(const ProgramStage* stage, std::span<const NamedValue> values) {
  Scope& scope = resolver_->scope_;
  const Scope usual = scope;
  for (const auto& [name, value] : values) scope.set(name, value);
  if (stage == nullptr) {
    resolver_->add_launch();
  } else {
    resolver_->add_stage(*stage, plan().launch);
  }
  scope = usual;
}

void StepwisePlan::trade(const std::string& first, const std::string& second) {
  resolver_->swap_storage({.file = "swap"}, first, second);
}

void StepwisePlan::bring_home() { resolver_->bring_home(homes_); }

void set_clock(Scope& scope, const Clock& clock, std::int64_t step) {
  scope.set("step", Value(step));
  scope.set("time", time_at(step, clock.dt.number(scope)));
}

Scope first_step_scope(const Scope& shape, std::span<const NamedValue> parameters,
                       const std::optional<Clock>& clock) {
  Scope scope(&shape, parameters);
  if (clock) set_clock(scope, *clock, 0);
  return scope;
}

Plan resolve(const Program& program, const Scope& shape, const DeviceInfo& device,
             const std::function<void(const ArgumentOrigin&)>& on_argument) {
  return Resolver(program, shape, device, on_argument).resolve();
}

std::vector<NamedValue> device_values(const DeviceInfo& device) {
  std::vector<NamedValue> values;
  const auto add = [&](const char* name, const auto& value) {
    values.push_back({.name = formatted("device.{}", name), .value = Value(value)});
  };
  add("backend", name_of(device.id.backend));
  add("name", device.name);
  add("architecture", device.architecture);
  add("is_gpu", !device.is_host);
  add("cores", device.cores);
  add("max_threads", device.max_threads);
  add("warp_size", device.warp_size);
  add("vector_bytes", device.vector_bytes);
  add("shared_bytes", device.shared_bytes);
  add("cache_bytes", device.cache_bytes);
  add("memory_bytes", device.memory_bytes);
  add("compute_capability", device.compute_capability);
  return values;
}

}  // namespace burnish
