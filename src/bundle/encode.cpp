#include "bundle/encode.hpp"

#include "core/format.hpp"
#include "runtime/bundle_file.hpp"
#include "runtime/bundle_generated.h"

namespace burnish::bundle {
namespace {

using flatbuffers::Offset;

class Encoder {
 public:
  std::string payload_of(std::span<const runtime::BundledRecipe> recipes);

 private:
  // Braces fix the order in which fields are added, and so the layout, whatever the compiler.
  template <class Create, class... Fields>
  auto table(Create create, const std::tuple<Fields...>& fields) {
    return std::apply([&](const auto&... each) { return create(out_, each...); }, fields);
  }

  template <class Items>
  auto list(const Items& items) {
    std::vector<decltype(add(*items.begin()))> offsets;
    offsets.reserve(items.size());
    for (const auto& item : items) offsets.push_back(add(item));
    return out_.CreateVector(offsets);
  }

  template <class Numbers>
  auto numbers(const Numbers& all) {
    return out_.CreateVector(all.data(), all.size());
  }

  Offset<flatbuffers::String> add(std::string_view text) {
    constexpr std::size_t room_for_tables = 64 << 20;
    if (out_.GetSize() + text.size() + room_for_tables > runtime::max_payload_bytes) {
      throw InputError(
          formatted("a bundle may be at most {}", format_bytes(runtime::max_payload_bytes)));
    }
    return out_.CreateSharedString(text.empty() ? "" : text.data(), text.size());
  }
  Offset<flatbuffers::String> add(const Expression& expression) { return add(expression.text()); }
  Offset<flatbuffers::String> add(const Value& value) { return add(value.repr()); }

  template <class First, class Second>
  Offset<stored::Pair> pair(const First& first, const Second& second) {
    return table(stored::CreatePair, std::tuple{add(first), add(second)});
  }
  template <class First>
  Offset<stored::Pair> add(const std::pair<First, std::string>& both) {
    return pair(both.first, both.second);
  }
  Offset<stored::Pair> add(const NamedValue& named) { return pair(named.name, named.value); }
  Offset<stored::Pair> add(const runtime::NamedDefault& named) {
    return pair(named.name, named.value);
  }

  template <class Item>
  auto maybe(const std::optional<Item>& item) {
    return item ? add(*item) : decltype(add(*item))();
  }

  Offset<stored::Device> add(const DeviceInfo& device) {
    return table(
        stored::CreateDevice,
        std::tuple{static_cast<stored::Backend>(device.id.backend), add(device.name),
                   add(device.platform), add(device.driver), add(device.architecture),
                   device.is_host, device.cores, device.warp_size, device.vector_bytes,
                   device.compute_capability, device.max_threads, numbers(device.max_block),
                   numbers(device.max_grid), device.shared_bytes, device.cache_bytes,
                   device.memory_bytes, device.clock_hz, list(device.instruction_sets)});
  }

  Offset<stored::Buffer> add(const BufferSpec& buffer) {
    return table(
        stored::CreateBuffer,
        std::tuple{add(buffer.name), add(buffer.type), list(buffer.shape), list(buffer.strides),
                   static_cast<stored::Access>(buffer.access), buffer.fixed, maybe(buffer.when),
                   maybe(buffer.clear), maybe(buffer.align)});
  }

  Offset<stored::Argument> add(const ArgumentSpec& argument) {
    return stored::CreateArgument(out_, static_cast<stored::ArgumentKind>(argument.kind),
                                  add(argument.expression));
  }

  Offset<stored::Stage> add(const ProgramStage& stage) {
    const StageSpec& spec = stage.spec;
    return table(
        stored::CreateStage,
        std::tuple{add(spec.name), static_cast<std::uint32_t>(stage.binary),
                   static_cast<std::uint32_t>(stage.entry), list(spec.arguments),
                   list(spec.symbols), list(spec.grid), list(spec.block), list(spec.cluster),
                   maybe(spec.shared_memory), maybe(spec.threads), maybe(spec.when), spec.once});
  }

  Offset<stored::Clock> add(const Clock& clock) {
    return table(stored::CreateClock,
                 std::tuple{add(clock.steps), add(clock.dt), list(clock.swaps)});
  }

  Offset<stored::Parameter> add(const ParameterType& parameter) {
    return stored::CreateParameter(out_, static_cast<stored::ParameterKind>(parameter.kind),
                                   parameter.element ? add(name_of(*parameter.element)) : 0,
                                   static_cast<std::uint32_t>(parameter.bytes));
  }

  Offset<stored::Function> add(const Entry& function) {
    return table(stored::CreateFunction,
                 std::tuple{add(function.function), list(function.signature)});
  }

  auto binaries_of(const runtime::BundledEntry& entry) {
    std::vector<Offset<stored::Binary>> binaries;
    for (std::size_t at = 0; at < entry.code.size(); ++at) {
      const Binary& binary = *entry.program.binaries[at];
      binaries.push_back(table(stored::CreateBinary,
                               std::tuple{add(entry.code[at].native), add(entry.code[at].portable),
                                          add(binary.portable_options), list(binary.needs),
                                          list(binary.entries), list(binary.symbols)}));
    }
    return out_.CreateVector(binaries);
  }

  Offset<stored::Cost> add(const CostSpec& cost) {
    return table(stored::CreateCost,
                 std::tuple{add(cost.macs), maybe(cost.prepare_bytes), maybe(cost.merge_bytes),
                            maybe(cost.parallel_work)});
  }

  Offset<stored::Rates> add(const runtime::DeviceRates& stated) {
    const runtime::Rates& rates = stated.rates;
    return stored::CreateRates(out_, add(stated.device), rates.kernel_macs_cycle,
                               rates.prepare_bytes_cycle, rates.merge_bytes_cycle,
                               rates.memory_bytes_cycle, rates.fixed_cycles, rates.units,
                               rates.sharpness, rates.least_waves, rates.wave_share);
  }

  Offset<stored::Timing> add(const runtime::Timing& timing) {
    return table(stored::CreateTiming,
                 std::tuple{numbers(timing.seconds), numbers(timing.correction.trend),
                            numbers(timing.correction.weights)});
  }

  Offset<stored::Entry> add(const runtime::BundledEntry& entry) {
    const Program& program = entry.program;
    return table(stored::CreateEntry,
                 std::tuple{add(entry.kernel), list(program.parameters), list(program.buffers),
                            list(program.stages), maybe(program.clock), binaries_of(entry),
                            list(entry.checked_for), list(entry.constraints),
                            static_cast<std::uint32_t>(entry.alignment), maybe(entry.cost),
                            add(runtime::DeviceRates{.rates = entry.rates}),
                            list(entry.stated_rates), add(entry.launch), maybe(entry.once),
                            entry.needs_all_threads, entry.is_portable});
  }

  Offset<stored::Shape> add(const runtime::MeasuredShape& shape) {
    return stored::CreateShape(out_, numbers(shape.shape), shape.is_tuned);
  }

  Offset<stored::Target> add(const runtime::BundledTarget& target) {
    return table(stored::CreateTarget,
                 std::tuple{add(target.device), add(target.recipe_digest), target.is_verified,
                            add(target.bytes), list(target.shapes), numbers(target.scales),
                            target.error.time, target.error.pick, list(target.entries)});
  }

  Offset<stored::Choice> add(const runtime::BundledChoice& choice) {
    return table(stored::CreateChoice, std::tuple{add(choice.name), list(choice.alternatives)});
  }

  Offset<stored::Recipe> add(const runtime::BundledRecipe& recipe) {
    return table(stored::CreateRecipe,
                 std::tuple{add(recipe.id), add(recipe.operation_digest), list(recipe.choices),
                            list(recipe.dimensions), list(recipe.scalars),
                            list(recipe.requirements), list(recipe.targets)});
  }

  flatbuffers::FlatBufferBuilder out_;
};

std::string Encoder::payload_of(std::span<const runtime::BundledRecipe> recipes) {
  out_.Finish(stored::CreateBundle(out_, list(recipes)));
  return {reinterpret_cast<const char*>(out_.GetBufferPointer()), out_.GetSize()};
}

}  // namespace

std::string encode_bundle(std::span<const runtime::BundledRecipe> recipes) {
  const std::string payload = Encoder().payload_of(recipes);
  const runtime::BundleHeader header{.payload_bytes = payload.size(),
                                     .checksum = digest_of(payload)};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + payload;
}

}  // namespace burnish::bundle
