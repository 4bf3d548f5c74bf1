#include "runtime/decode.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/format.hpp"
#include "runtime/bundle_generated.h"
#include "runtime/shape.hpp"

namespace burnish::runtime {
namespace {

using Text = flatbuffers::String;
template <class Table>
using List = flatbuffers::Vector<flatbuffers::Offset<Table>>;

void require(bool holds, std::string_view what) {
  if (!holds) throw InputError(formatted("bad {}", what));
}

// The schema's enums have the values of ours.
template <class Ours, class Stored>
Ours enum_from(Stored value) {
  require(value <= Stored::MAX, "enum");
  return static_cast<Ours>(value);
}
template <class Ours, class Stored>
constexpr bool is_same_value(Ours ours, Stored stored) {
  return static_cast<int>(ours) == static_cast<int>(stored);
}
static_assert(is_same_value(Backend::cuda, stored::Backend::cuda) &&
              is_same_value(Backend::cpu, stored::Backend::cpu) &&
              is_same_value(Access::scratch, stored::Access::scratch) &&
              is_same_value(ArgumentSpec::Kind::fields, stored::ArgumentKind::fields) &&
              is_same_value(ParameterType::Kind::record, stored::ParameterKind::record));

std::string_view view_of(const Text* text) { return {text->c_str(), text->size()}; }

std::vector<std::string> strings_in(const List<Text>* list) {
  std::vector<std::string> strings;
  for (const Text* text : *list) strings.push_back(text->str());
  return strings;
}

std::map<std::string, std::string> map_in(const List<stored::Pair>* list) {
  std::map<std::string, std::string> map;
  for (const stored::Pair* pair : *list) map[pair->first()->str()] = pair->second()->str();
  return map;
}

// The verifier leaves the alignment of a vector's items unchecked, so they are copied as bytes.
template <class Number>
std::vector<Number> numbers_in(const flatbuffers::Vector<Number>* list, std::size_t count) {
  require(list->size() == count, "count of numbers");
  std::vector<Number> numbers(count);
  std::copy_n(list->Data(), count * sizeof(Number),
              reinterpret_cast<std::uint8_t*>(numbers.data()));
  require(std::ranges::all_of(numbers, [](Number each) { return std::isfinite(each); }), "number");
  return numbers;
}

DeviceInfo decode_device(const stored::Device& device) {
  DeviceInfo info{.id = {.backend = enum_from<Backend>(device.backend())},
                  .name = device.name()->str(),
                  .driver = device.driver()->str(),
                  .architecture = device.architecture()->str(),
                  .is_host = device.is_host(),
                  .cores = device.cores(),
                  .warp_size = device.warp_size(),
                  .vector_bytes = device.vector_bytes(),
                  .compute_capability = device.compute_capability(),
                  .max_threads = device.max_threads(),
                  .shared_bytes = device.shared_bytes(),
                  .cache_bytes = device.cache_bytes(),
                  .memory_bytes = device.memory_bytes(),
                  .clock_hz = device.clock_hz(),
                  .platform = device.platform()->str(),
                  .instruction_sets = strings_in(device.instruction_sets())};
  std::ranges::copy(numbers_in(device.max_block(), 3), info.max_block.begin());
  std::ranges::copy(numbers_in(device.max_grid(), 3), info.max_grid.begin());
  require(info.cores > 0 && info.clock_hz > 0 && std::ranges::max(info.max_block) < 1 << 20,
          "device");
  return info;
}

Rates decode_rates(const stored::Rates& rates) {
  require(rates.units() > 0 && rates.sharpness() > 0, "rates");
  return {.kernel_macs_cycle = rates.kernel_macs_cycle(),
          .prepare_bytes_cycle = rates.prepare_bytes_cycle(),
          .merge_bytes_cycle = rates.merge_bytes_cycle(),
          .memory_bytes_cycle = rates.memory_bytes_cycle(),
          .fixed_cycles = rates.fixed_cycles(),
          .units = rates.units(),
          .wave_share = rates.wave_share(),
          .least_waves = rates.least_waves(),
          .sharpness = rates.sharpness()};
}

Timing decode_timing(const stored::Timing& timing, const BundledTarget& target) {
  return {.seconds = numbers_in(timing.seconds(), target.shapes.size()),
          .correction = {.trend = numbers_in(timing.trend(), target.scales.size() + 1),
                         .weights = numbers_in(timing.weights(), target.shapes.size())}};
}

Binary decode_binary(const stored::Binary& from) {
  Binary binary{.symbols = map_in(from.symbols()),
                .portable_options = from.portable_options()->str(),
                .needs = strings_in(from.needs())};
  for (const stored::Function* function : *from.functions()) {
    Entry& entry = binary.entries.emplace_back(Entry{.function = function->name()->str()});
    for (const stored::Parameter* parameter : *function->signature()) {
      const Text* element = parameter->element();
      entry.signature.push_back(
          {.kind = enum_from<ParameterType::Kind>(parameter->kind()),
           .element = element == nullptr ? std::nullopt : find_element_type(view_of(element)),
           .bytes = parameter->bytes()});
    }
  }
  return binary;
}

class Decoder {
 public:
  explicit Decoder(const stored::Recipe& from) : where_{.file = from.id()->str()} {
    recipe_ = {.id = from.id()->str(), .operation_digest = from.operation_digest()->str()};
    for (const stored::Choice* choice : *from.choices()) {
      BundledChoice& added = recipe_.choices.emplace_back();
      added.name = choice->name()->str();
      for (const Text* text : *choice->alternatives()) added.alternatives.push_back(value(text));
      require(!added.alternatives.empty(), "choice");
    }
    recipe_.dimensions = defaults(from.dimensions());
    recipe_.scalars = defaults(from.scalars());
    recipe_.requirements = expressions(from.requirements());
    for (const stored::Target* each : *from.targets()) recipe_.targets.push_back(target(*each));
  }

  BundledRecipe take() { return std::move(recipe_); }

 private:
  // Entries have most of theirs in common, so each text is parsed once.
  Expression expression(const Text* text) {
    return parsed_.try_emplace(view_of(text), view_of(text), where_).first->second;
  }
  std::optional<Expression> optional(const Text* text) {
    return text == nullptr ? std::nullopt : std::optional(expression(text));
  }
  std::vector<Expression> expressions(const List<Text>* list, std::size_t most = SIZE_MAX) {
    require(list->size() <= most, "count of sizes");
    std::vector<Expression> all;
    for (const Text* text : *list) all.push_back(expression(text));
    return all;
  }
  Value value(const Text* text) { return expression(text).evaluate(Scope()); }
  std::vector<NamedDefault> defaults(const List<stored::Pair>* list) {
    std::vector<NamedDefault> all;
    for (const stored::Pair* pair : *list) {
      all.push_back({.name = pair->first()->str(), .value = expression(pair->second())});
    }
    return all;
  }

  BufferSpec buffer(const stored::Buffer& from) {
    require(from.strides()->size() == 0 || from.strides()->size() == from.shape()->size(),
            "strides");
    return {.name = from.name()->str(),
            .where = where_,
            .type = expression(from.type()),
            .shape = expressions(from.shape()),
            .strides = expressions(from.strides()),
            .access = enum_from<Access>(from.access()),
            .fixed = from.fixed(),
            .when = optional(from.when()),
            .clear = optional(from.clear()),
            .align = optional(from.align())};
  }

  ProgramStage stage(const stored::Stage& from, const Program& program) {
    require(from.binary() < program.binaries.size() &&
                from.function() < program.binaries[from.binary()]->entries.size(),
            "stage");
    StageSpec spec{.name = from.name()->str(),
                   .where = where_,
                   .symbols = map_in(from.symbols()),
                   .grid = expressions(from.grid(), 3),
                   .block = expressions(from.block(), 3),
                   .cluster = expressions(from.cluster(), 3),
                   .shared_memory = optional(from.shared_memory()),
                   .threads = optional(from.threads()),
                   .when = optional(from.when()),
                   .once = from.once()};
    for (const stored::Argument* argument : *from.arguments()) {
      spec.arguments.push_back({.kind = enum_from<ArgumentSpec::Kind>(argument->kind()),
                                .expression = expression(argument->expression())});
      const auto& [kind, added] = spec.arguments.back();
      require(kind != ArgumentSpec::Kind::buffer || added.names().size() == 1, "argument");
    }
    for (const auto& [symbol, name] : spec.symbols) {
      require(program.binaries[from.binary()]->symbols.contains(symbol), "symbol");
    }
    return {.spec = std::move(spec), .binary = from.binary(), .entry = from.function()};
  }

  Program program(const stored::Entry& from) {
    Program result;
    for (const stored::Pair* pair : *from.parameters()) {
      result.parameters.push_back({.name = pair->first()->str(), .value = value(pair->second())});
    }
    for (const stored::Buffer* each : *from.buffers()) result.buffers.push_back(buffer(*each));
    for (const stored::Binary* each : *from.binaries()) {
      result.binaries.push_back(std::make_shared<Binary>(decode_binary(*each)));
    }
    for (const stored::Stage* each : *from.stages()) result.stages.push_back(stage(*each, result));
    if (const stored::Clock* clock = from.clock()) {
      result.clock = {
          .where = where_, .steps = expression(clock->steps()), .dt = expression(clock->dt())};
      for (const stored::Pair* pair : *clock->swaps()) {
        result.clock->swaps.emplace_back(pair->first()->str(), pair->second()->str());
      }
    }
    return result;
  }

  BundledEntry entry(const stored::Entry& from, const BundledTarget& target) {
    require(std::has_single_bit(from.alignment()), "alignment");
    BundledEntry result{.kernel = from.kernel()->str(),
                        .program = program(from),
                        .checked_for = expressions(from.checked_for()),
                        .constraints = expressions(from.constraints()),
                        .alignment = from.alignment(),
                        .needs_all_threads = from.needs_all_threads(),
                        .is_portable = from.is_portable(),
                        .rates = decode_rates(*from.rates()),
                        .launch = decode_timing(*from.launch(), target)};
    for (const stored::Binary* binary : *from.binaries()) {
      result.code.push_back(
          {.native = view_of(binary->code()), .portable = view_of(binary->portable())});
    }
    if (const stored::Cost* cost = from.cost()) {
      result.cost = {.macs = expression(cost->macs()),
                     .prepare_bytes = optional(cost->prepare_bytes()),
                     .merge_bytes = optional(cost->merge_bytes()),
                     .parallel_work = optional(cost->parallel_work())};
    }
    for (const stored::Rates* rates : *from.stated_rates()) {
      result.stated_rates.push_back(
          {.device = rates->device()->str(), .rates = decode_rates(*rates)});
    }
    if (from.once() != nullptr) result.once = decode_timing(*from.once(), target);
    return result;
  }

  BundledTarget target(const stored::Target& from) {
    const Shape origin(recipe_.choices.size() + recipe_.dimensions.size());
    BundledTarget result{.device = decode_device(*from.device()),
                         .recipe_digest = from.recipe_digest()->str(),
                         .is_verified = from.is_verified(),
                         .bytes = expression(from.bytes()),
                         .scales = numbers_in(from.scales(), place_of(recipe_, origin).size()),
                         .error = {.time = from.time_error(), .pick = from.pick_loss()}};
    for (const stored::Shape* each : *from.shapes()) {
      const Shape shape = numbers_in(each->values(), origin.size());
      for (std::size_t at = 0; at < recipe_.choices.size(); ++at) {
        require(shape[at] >= 0 && shape[at] < std::ssize(recipe_.choices[at].alternatives),
                "shape");
      }
      result.shapes.push_back({.shape = shape, .is_tuned = each->is_tuned()});
    }
    for (const stored::Entry* each : *from.entries()) {
      result.entries.push_back(entry(*each, result));
    }
    return result;
  }

  Location where_;
  BundledRecipe recipe_;
  std::map<std::string_view, Expression> parsed_;
};

}  // namespace

BundledRecipe decode_recipe(const stored::Recipe& recipe) { return Decoder(recipe).take(); }

}  // namespace burnish::runtime
