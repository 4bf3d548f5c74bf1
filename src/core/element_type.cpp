#include "core/element_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/format.hpp"

namespace burnish {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(std::numeric_limits<Exact>::digits >= 64);

template <class T>
constexpr ElementTraits native_traits() {
  using Limits = std::numeric_limits<T>;
  return {.bytes = sizeof(T),
          .is_float = !Limits::is_integer,
          .lowest = static_cast<Exact>(Limits::lowest()),
          .highest = static_cast<Exact>(Limits::max()),
          .epsilon = static_cast<double>(Limits::epsilon()),
          .smallest_normal = Limits::is_integer ? 1 : static_cast<double>(Limits::min())};
}

constexpr ElementTraits short_float_traits(Exact highest, double epsilon, double smallest_normal) {
  return {.bytes = 2,
          .is_float = true,
          .lowest = -highest,
          .highest = highest,
          .epsilon = epsilon,
          .smallest_normal = smallest_normal};
}

constexpr std::array all_traits{native_traits<std::int8_t>(),
                                native_traits<std::int16_t>(),
                                native_traits<std::int32_t>(),
                                native_traits<std::int64_t>(),
                                native_traits<std::uint8_t>(),
                                native_traits<std::uint16_t>(),
                                native_traits<std::uint32_t>(),
                                native_traits<std::uint64_t>(),
                                short_float_traits(65504, 0x1p-10, 0x1p-14),
                                short_float_traits(0x1.fep127, 0x1p-7, 0x1p-126),
                                native_traits<float>(),
                                native_traits<double>()};

template <class T>
T read(const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

// Rounds once, to nearest even, into a 16-bit float with the given number of fraction bits.
std::uint64_t to_short_float(double number, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const std::uint64_t sign = std::signbit(number) ? 0x8000 : 0;
  const std::uint64_t infinity = 0x7fffU >> fraction_bits << fraction_bits;
  if (std::isnan(number)) return 0x7fff;
  if (std::isinf(number)) return sign | infinity;
  if (number == 0) return sign;
  const int exponent = std::max(std::ilogb(number), 1 - bias);
  const auto significand = static_cast<std::uint64_t>(
      std::nearbyint(std::ldexp(std::abs(number), fraction_bits - exponent)));
  // The significand's leading one adds to the exponent field, which also carries a round-up.
  const auto exponent_field = static_cast<std::uint64_t>(exponent + bias - 1) << fraction_bits;
  return sign | std::min(exponent_field + significand, infinity);
}

std::uint64_t float_bits(ElementType type, Exact number) {
  switch (type) {
    case ElementType::f16: return to_short_float(static_cast<double>(number), 10);
    case ElementType::bf16: return to_short_float(static_cast<double>(number), 7);
    case ElementType::f32: return std::bit_cast<std::uint32_t>(static_cast<float>(number));
    default: return std::bit_cast<std::uint64_t>(static_cast<double>(number));
  }
}

std::uint64_t low_bytes(std::uint64_t bits, ElementType type) {
  return bits & (~std::uint64_t{0} >> (64 - 8 * size_of(type)));
}

template <class Word>
void fill_words(std::span<std::byte> elements, std::uint64_t bits) {
  std::fill_n(reinterpret_cast<Word*>(elements.data()), elements.size() / sizeof(Word),
              static_cast<Word>(bits));
}

}  // namespace

const ElementTraits& traits_of(ElementType type) {
  return all_traits[static_cast<std::size_t>(type)];
}

std::span<const std::string> element_type_names() {
  static const std::array<std::string, all_traits.size()> names{
      "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64"};
  return names;
}

const std::string& name_of(ElementType type) {
  return element_type_names()[static_cast<std::size_t>(type)];
}

std::optional<ElementType> find_element_type(std::string_view name) {
  const auto names = element_type_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<ElementType>(found - names.begin());
}

std::optional<ElementType> find_element_type(char kind, std::size_t bytes) {
  return find_element_type(formatted("{}{}", kind, bytes * 8));
}

std::optional<Scalar> encode(ElementType type, Exact number) {
  const ElementTraits& traits = traits_of(type);
  if (traits.is_float) {
    const Scalar scalar{.type = type, .bits = float_bits(type, number)};
    const bool overflows = std::abs(number) > traits.highest && std::isfinite(number) &&
                           !std::isfinite(decode(scalar));
    return overflows ? std::nullopt : std::optional(scalar);
  }
  if (std::isnan(number) || number < traits.lowest || number > traits.highest) return std::nullopt;
  const std::uint64_t bits = number < 0
                                 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(number))
                                 : static_cast<std::uint64_t>(number);
  const Scalar scalar{.type = type, .bits = low_bytes(bits, type)};
  return decode(scalar) == number ? std::optional(scalar) : std::nullopt;
}

Exact decode(ElementType type, const std::byte* element) {
  switch (type) {
    case ElementType::i8: return read<std::int8_t>(element);
    case ElementType::i16: return read<std::int16_t>(element);
    case ElementType::i32: return read<std::int32_t>(element);
    case ElementType::i64: return static_cast<Exact>(read<std::int64_t>(element));
    case ElementType::u8: return read<std::uint8_t>(element);
    case ElementType::u16: return read<std::uint16_t>(element);
    case ElementType::u32: return read<std::uint32_t>(element);
    case ElementType::u64: return static_cast<Exact>(read<std::uint64_t>(element));
    case ElementType::f16: return half_to_float(read<std::uint16_t>(element));
    case ElementType::bf16: return bfloat_to_float(read<std::uint16_t>(element));
    case ElementType::f32: return read<float>(element);
    case ElementType::f64: break;
  }
  return read<double>(element);
}

std::string format_element(ElementType type, Exact number) {
  if (!is_float(type)) return formatted("{:.0f}", number);
  if (type == ElementType::f64) return formatted("{}", static_cast<double>(number));
  return formatted("{}", static_cast<float>(number));
}

Scalar repeat_pattern(ElementType type, std::uint16_t pattern) {
  return {.type = type, .bits = low_bytes(pattern * std::uint64_t{0x0001000100010001}, type)};
}

void fill_elements(std::span<std::byte> elements, Scalar value) {
  switch (size_of(value.type)) {
    case 1: fill_words<std::uint8_t>(elements, value.bits); break;
    case 2: fill_words<std::uint16_t>(elements, value.bits); break;
    case 4: fill_words<std::uint32_t>(elements, value.bits); break;
    default: fill_words<std::uint64_t>(elements, value.bits);
  }
}

float half_to_float(std::uint16_t bits) {
  const std::uint32_t magnitude = (bits & 0x7fffU) << 13;
  // Shifted into place, a finite half is a float whose exponent is 112 too small.
  const float value = (bits & 0x7c00) == 0x7c00 ? std::bit_cast<float>(magnitude | 0x7f800000U)
                                                : std::bit_cast<float>(magnitude) * 0x1p112F;
  return (bits & 0x8000) != 0 ? -value : value;
}

float bfloat_to_float(std::uint16_t bits) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16);
}

}  // namespace burnish
