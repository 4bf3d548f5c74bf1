#include "gemm/api/windows.hpp"

#include <numeric>

namespace burnish::ops::gemm {
namespace {

constexpr std::int64_t most_taps = 65536;  // As in gemm.toml.

constexpr Names image_names{.buffer = "image",
                            .type = "image_type",
                            .pitch = "image_pixel_stride",
                            .batch_stride = "image_batch_stride"};
constexpr Names weights_names{.buffer = "weights",
                              .type = "weights_type",
                              .pitch = "a row of weights",
                              .batch_stride = "weights"};
constexpr Names out_names{.buffer = "out",
                          .type = "out_type",
                          .pitch = "out_pixel_stride",
                          .batch_stride = "out_batch_stride"};

struct Field {
  std::int64_t within(std::int64_t least, std::int64_t most = longest_side) const {
    require_within(name, value, least, most);
    return value;
  }

  const char* name;
  std::int64_t value;
};

Sweep sweep_of(Field size, Field taps, Field stride, Field dilation, Field before, Field after) {
  Sweep sweep{.size = size.within(0),
              .taps = taps.within(1, most_taps),
              .stride = std::max<std::int64_t>(stride.within(0), 1),
              .dilation = std::max<std::int64_t>(dilation.within(0), 1),
              .padding = before.within(0)};
  const std::int64_t padded = sweep.padding + sweep.size + after.within(0);
  const std::int64_t reach = (sweep.taps - 1) * sweep.dilation + 1;
  if (sweep.size == 0) return sweep;
  if (reach > padded) {
    throw InputError(
        formatted("{} is {}, which spans {}, and the image's {} with its padding is {}", taps.name,
                  sweep.taps, counted(reach, "pixel"), size.name, padded));
  }
  sweep.windows = (padded - reach) / sweep.stride + 1;
  require_within("a side of the output", sweep.windows, 1, longest_side);
  return sweep;
}

std::int64_t checked_product(const char* name, std::int64_t one, std::int64_t other,
                             std::int64_t most = longest_side) {
  require_within(name, one * other, 0, most);
  return one * other;
}

// Where windows only ever take whole runs of adjacent pixels, each run can count as one pixel with
// more channels, for fewer and longer taps. Gives the length of a run.
std::int64_t merge_pixels(Sweep& sweep) {
  if (sweep.dilation > 1) return 1;
  const std::int64_t stride = sweep.windows > 1 ? sweep.stride : 0;
  const std::int64_t run =
      std::gcd(std::gcd(sweep.size, sweep.taps), std::gcd(stride, sweep.padding));
  for (std::int64_t* length : {&sweep.size, &sweep.taps, &sweep.stride, &sweep.padding}) {
    *length /= run;
  }
  return run;
}

// Whether the windows are the pixels themselves, in order.
bool is_pointwise(const Sweep& sweep) {
  return sweep.taps == 1 && sweep.padding == 0 && sweep.windows == sweep.size &&
         (sweep.stride == 1 || sweep.size == 1);
}

std::vector<std::int32_t> offsets_of(const Sweep& down, const Sweep& across) {
  std::vector<std::int32_t> offsets;
  offsets.reserve(down.windows * across.windows * down.taps * across.taps);
  for (std::int64_t y = 0; y < down.windows; ++y) {
    for (std::int64_t x = 0; x < across.windows; ++x) {
      for (std::int64_t j = 0; j < down.taps; ++j) {
        const std::int64_t row = down.position(y, j);
        for (std::int64_t i = 0; i < across.taps; ++i) {
          const std::int64_t column = across.position(x, i);
          const std::int64_t pixel = row < 0 || column < 0 ? -1 : row * across.size + column;
          offsets.push_back(static_cast<std::int32_t>(pixel));
        }
      }
    }
  }
  return offsets;
}

}  // namespace

Sweep Sweep::across(const burnish_conv_nhwc_request& request) {
  return sweep_of({.name = "width", .value = request.width},
                  {.name = "filter_width", .value = request.filter_width},
                  {.name = "stride_x", .value = request.stride_x},
                  {.name = "dilation_x", .value = request.dilation_x},
                  {.name = "pad_left", .value = request.pad_left},
                  {.name = "pad_right", .value = request.pad_right});
}

Sweep Sweep::down(const burnish_conv_nhwc_request& request) {
  return sweep_of({.name = "height", .value = request.height},
                  {.name = "filter_height", .value = request.filter_height},
                  {.name = "stride_y", .value = request.stride_y},
                  {.name = "dilation_y", .value = request.dilation_y},
                  {.name = "pad_top", .value = request.pad_top},
                  {.name = "pad_bottom", .value = request.pad_bottom});
}

Operands operands_of(const burnish_conv_nhwc_request& request) {
  Operands operands({image_names, request.image_type}, {weights_names, request.weights_type},
                    {out_names, request.out_type});
  Sweep across = Sweep::across(request);
  Sweep down = Sweep::down(request);
  require_within("channels", request.channels, 0, longest_side);
  require_within("out_channels", request.out_channels, 0, longest_side);
  if (request.rank != 0) require_within("rank", request.rank, 3, 4);
  const std::int64_t pixels = checked_product("width times height", across.size, down.size);
  const std::int64_t taps =
      checked_product("filter_width times filter_height", across.taps, down.taps, most_taps);
  const std::int64_t depth = checked_product("channels times the taps", request.channels, taps);
  operands.m = checked_product("the output's width times height", across.windows, down.windows);
  operands.n = request.out_channels;
  operands.batch = optional_size("batch", request.batch, request.rank == 4, longest_side);
  operands.is_packed = true;
  if (operands.is_empty()) return operands;

  Matrix& image = operands.a;
  operands.c.set_sides(operands.m, operands.n);
  operands.c.lay_out(request.out_pixel_stride, operands.batch, request.out_batch_stride);
  operands.require_distinct_outputs();
  if (depth == 0) return operands;
  operands.b.set_sides(depth, operands.n, request.transpose_weights != 0);
  operands.b.lay_out(0, 1, 0);
  image.set_sides(pixels, request.channels);
  image.lay_out(request.image_pixel_stride, operands.batch, request.image_batch_stride);

  std::int64_t run = 1;
  if (image.pitch == image.columns) {
    run = merge_pixels(across);
    if (across.size == 1 && is_pointwise(across)) run *= merge_pixels(down);  // Whole rows.
  }
  image.set_sides(pixels / run, request.channels * run);
  image.pitch *= run;
  operands.k = image.columns;
  operands.taps = taps / run;
  if (!is_pointwise(across) || !is_pointwise(down)) operands.offsets = offsets_of(down, across);
  return operands;
}

}  // namespace burnish::ops::gemm
