#include "plan/executor.hpp"

#include "core/format.hpp"
#include "core/overloaded.hpp"

namespace burnish {
namespace {

// Looks everything up once, and leaves a call that only enqueues.
struct Binder {
  using Action = std::function<void()>;

  Device* device;
  const Plan* plan;
  std::span<const std::unique_ptr<Module>> modules;
  std::span<const Span> buffers;
  Resources* most;

  Action operator()(const LaunchStep& step) const {
    Function& function = modules[step.binary]->function(step.function);
    Resources used = function.resources();
    std::int64_t dynamic_bytes = step.geometry.shared_bytes;
    std::vector<Argument> arguments;
    for (const auto& argument : step.arguments) {
      std::visit(Overloaded{[&](BufferIndex index) {
                              arguments.emplace_back(index ? buffers[*index] : Span());
                            },
                            [&](Scalar scalar) { arguments.emplace_back(scalar); },
                            [&](LocalMemory local) {
                              arguments.emplace_back(local);
                              dynamic_bytes += static_cast<std::int64_t>(local.bytes);
                            }},
                 argument);
    }
    if (used.shared_bytes) *used.shared_bytes += dynamic_bytes;
    most->registers = std::max(most->registers, used.registers);
    most->shared_bytes = std::max(most->shared_bytes, used.shared_bytes);
    return [device = device, &function, geometry = step.geometry,
            arguments = std::move(arguments)] { device->launch(function, geometry, arguments); };
  }

  Action operator()(const ClearStep& step) const {
    std::vector<Rows> parts;
    plan->buffers[step.buffer].layout.in_memory_order().for_each_rows(
        [&](const Rows& rows) { parts.push_back(rows); });
    return
        [device = device, to = buffers[step.buffer], parts = std::move(parts), value = step.value] {
          for (const Rows& rows : parts) device->fill(to, rows, value);
        };
  }

  Action operator()(const CopyStep& step) const {
    const PlannedBuffer& buffer = plan->buffers[step.to];
    const Span from = buffers[step.from];
    const Span to = buffers[step.to];
    if (!buffer.layout.has_gaps()) return copy(to, from);
    return [device = device, from, to, layout = buffer.layout.in_memory_order(),
            size = size_of(buffer.type)] {
      layout.for_each_run([&](std::size_t offset, std::size_t length) {
        device->copy(to.part(offset * size, length * size),
                     from.part(offset * size, length * size));
      });
    };
  }

  Action operator()(const SymbolStep& step) const {
    const Span symbol = modules[step.binary]->symbol(step.symbol);
    const Span from = buffers[step.buffer];
    if (symbol.bytes < from.bytes) {
      throw DeviceError(
          formatted("a symbol is smaller than its buffer: {} has {} bytes, '{}' has {}",
                    step.symbol, symbol.bytes, plan->buffers[step.buffer].name, from.bytes));
    }
    return copy(symbol.part(0, from.bytes), from);
  }

  Action copy(Span to, Span from) const {
    return [device = device, to, from] { device->copy(to, from); };
  }
};

}  // namespace

Executor::Executor(Device& device, const Plan& plan,
                   std::span<const std::unique_ptr<Module>> modules,
                   std::span<const Span> buffers) {
  const Binder binder{.device = &device,
                      .plan = &plan,
                      .modules = modules,
                      .buffers = buffers,
                      .most = &resources_};
  for (const Step& step : plan.prepare) prepare_.push_back(std::visit(binder, step));
  for (const Step& step : plan.launch) launch_.push_back(std::visit(binder, step));
}

}  // namespace burnish
