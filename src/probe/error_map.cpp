#include "probe/error_map.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cmath>

#include "measure/exam.hpp"

namespace burnish::probe {
namespace {

constexpr std::size_t longest_side = 1024;

// A level is a shade of grey up to `lightest`, or one of these.
constexpr std::uint8_t lightest = 200;
constexpr std::uint8_t wrong = 254;
constexpr std::uint8_t not_finite = 255;

std::string encode_png(std::span<const std::uint8_t> levels, std::size_t width) {
  std::vector<std::uint8_t> pixels;
  for (const std::uint8_t level : levels) {
    if (level <= lightest) pixels.insert(pixels.end(), {level, level, level});
    if (level == wrong) pixels.insert(pixels.end(), {255, 0, 0});
    if (level == not_finite) pixels.insert(pixels.end(), {255, 255, 0});
  }
  std::string png;
  const auto append = [](void* target, void* bytes, int count) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(bytes),
                                              static_cast<std::size_t>(count));
  };
  if (stbi_write_png_to_func(append, &png, static_cast<int>(width),
                             static_cast<int>(levels.size() / width), 3, pixels.data(), 0) == 0) {
    throw SystemError("no memory for the map of the error");
  }
  return png;
}

}  // namespace

std::optional<std::string> error_map(const PlannedBuffer& buffer, std::string_view observed,
                                     std::string_view expected, const Tolerance& tolerance) {
  std::vector<std::size_t> sides = buffer.layout.shape;
  if (sides.size() > 2) std::erase(sides, 1);
  if (sides.size() != 2) return std::nullopt;
  const std::size_t height = std::min(sides[0], longest_side);
  const std::size_t width = std::min(sides[1], longest_side);
  std::vector<std::uint8_t> levels(height * width);

  const auto* got = reinterpret_cast<const std::byte*>(observed.data());
  const auto* want = reinterpret_cast<const std::byte*>(expected.data());
  const std::size_t size = size_of(buffer.type);
  const auto mark = [&](std::size_t at, std::uint8_t level) {
    std::uint8_t& pixel =
        levels[at / sides[1] * height / sides[0] * width + at % sides[1] * width / sides[1]];
    pixel = std::max(pixel, level);
  };
  for_each_block(buffer.layout, [&](std::size_t start, std::size_t length) {
    for (std::size_t at = start; at < start + length; ++at) {
      const Exact wanted = decode(buffer.type, want + at * size);
      const double share = error_between(decode(buffer.type, got + at * size), wanted) /
                           (std::max(tolerance.absolute, tolerance.least_absolute) +
                            tolerance.relative * static_cast<double>(std::abs(wanted)));
      if (share > 0) {
        mark(at, static_cast<std::uint8_t>(lightest * std::sqrt(std::min(share, 1.0))));
      }
    }
    Mismatch mismatch{.most_listed = length};
    compare_block(buffer.type, got, want, start, length, tolerance, mismatch);
    for (const std::size_t at : mismatch.listed) {
      mark(at, std::isfinite(decode(buffer.type, got + at * size)) ? wrong : not_finite);
    }
  });
  return encode_png(levels, width);
}

}  // namespace burnish::probe
