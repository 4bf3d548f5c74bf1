#include "measure/inputs.hpp"

#include <bit>
#include <cstring>

#include "core/format.hpp"
#include "core/overloaded.hpp"
#include "core/random.hpp"
#include "measure/array_file.hpp"
#include "measure/markers.hpp"

namespace burnish {
namespace {

// `next` gives each element's bits, in row-major order.
template <class Next>
void generate(const PlannedBuffer& buffer, std::span<std::byte> contents, Next next) {
  const auto fill_as = [&]<class Word>(Word* words) {
    buffer.layout.for_each_run([&](std::size_t offset, std::size_t length) {
      for (std::size_t at = offset; at < offset + length; ++at) {
        words[at] = static_cast<Word>(next());
      }
    });
  };
  switch (size_of(buffer.type)) {
    case 1: fill_as(reinterpret_cast<std::uint8_t*>(contents.data())); break;
    case 2: fill_as(reinterpret_cast<std::uint16_t*>(contents.data())); break;
    case 4: fill_as(reinterpret_cast<std::uint32_t*>(contents.data())); break;
    default: fill_as(reinterpret_cast<std::uint64_t*>(contents.data()));
  }
}

void fill_random(const PlannedBuffer& buffer, std::span<std::byte> contents, const RandomFill& fill,
                 Random random) {
  if (fill.is_normal) {
    generate(buffer, contents,
             [&] { return encode(buffer.type, random.normal()).value_or(Scalar()).bits; });
    return;
  }
  const Scalar lowest = encode(buffer.type, fill.low).value_or(Scalar());
  if (!is_float(buffer.type)) {
    const auto count = static_cast<std::uint64_t>(std::min(fill.high - fill.low, 0x1p64L - 1));
    generate(buffer, contents, [&] { return lowest.bits + random.below(count); });
    return;
  }
  // Rounding can land on the excluded end; the low end then stands in.
  const auto low = static_cast<double>(fill.low);
  const auto high = static_cast<double>(fill.high);
  if (buffer.type == ElementType::f32) {
    generate(buffer, contents, [&] {
      const auto number = static_cast<float>(random.between(low, high));
      return number < high ? std::bit_cast<std::uint32_t>(number) : lowest.bits;
    });
    return;
  }
  generate(buffer, contents, [&] {
    const Scalar element = encode(buffer.type, random.between(low, high)).value_or(lowest);
    return decode(element) < fill.high ? element.bits : lowest.bits;
  });
}

void fill_from(const PlannedBuffer& buffer, std::span<std::byte> contents, const Expression& fill,
               Scope scope) {
  const std::string target = formatted("buffer '{}'", buffer.name);
  if (!fill.mentions("i")) {
    const Scalar constant = fill.scalar(scope, buffer.type, target);
    generate(buffer, contents, [&] { return constant.bits; });
    return;
  }
  Value& index = scope.set("i", Value());
  const Expression::Bindings bindings = fill.bind(scope);
  std::int64_t next = 0;
  generate(buffer, contents, [&] {
    index = Value(next++);
    const Value value = fill.evaluate(bindings);
    const auto element = value.is_number() ? encode(buffer.type, value.exact()) : std::nullopt;
    return (element ? *element : fill.scalar(scope, buffer.type, target)).bits;  // That throws.
  });
}

}  // namespace

void write_known_answer(const Workload& workload, const WorkloadBuffer& buffer,
                        std::span<std::byte> contents) {
  if (const auto* file = std::get_if<DataFile>(&*buffer.expected)) {
    read_array(*file, buffer, contents);
  } else {
    fill_from(buffer, contents, std::get<Expression>(*buffer.expected),
              Scope(nullptr, workload.names));
  }
}

void generate_inputs(const Workload& workload, const Fixture& fixture) {
  for (std::size_t index = 0; index < workload.buffers.size(); ++index) {
    const WorkloadBuffer& buffer = workload.buffers[index];
    for (std::size_t set = 0; set < input_set_count && buffer.is_input(); ++set) {
      const std::span<std::byte> contents = fixture.initial(set, index);
      if (set > 0 && contents.data() == fixture.initial(0, index).data()) continue;
      if (buffer.layout.has_gaps()) fill_elements(contents, guard_value(buffer, index));
      // By name, so that adding a buffer leaves the others' values alone.
      const Random random(Hasher().add(workload.seed, buffer.name, set).digest().low);
      std::visit(
          Overloaded{[&](const RandomFill& fill) { fill_random(buffer, contents, fill, random); },
                     [&](const Expression& fill) {
                       fill_from(buffer, contents, fill, Scope(nullptr, workload.names));
                     },
                     [&](const DataFile& file) { read_array(file, buffer, contents); }},
          buffer.source);
    }
  }
}

}  // namespace burnish
