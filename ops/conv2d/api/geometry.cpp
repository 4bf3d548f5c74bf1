#include "conv2d/api/geometry.hpp"

#include <utility>

#include "common/fields.hpp"

namespace burnish::ops::conv2d {
namespace {

// The ranges of conv2d.toml.
constexpr std::int64_t longest_filter = 256;
constexpr std::int64_t longest_axis = 500'000'000;

constexpr std::array border_names{"valid",   "constant",   "replicate",
                                  "reflect", "reflect101", "wrap"};

const char* pixel_type(const burnish_type& field, const char* name) {
  const burnish_type type = known(field, name);
  if (type == BURNISH_F32 || type == BURNISH_U8) return type_names[type];
  throw InputError(formatted("{} is {}, and must be f32 or u8", name, type_names[type]));
}

struct Layout {
  Layout(std::int64_t width, Step given_rows, Step given_channels, Step given_batch)
      : rows(given_rows), channels(given_channels), batch(given_batch) {
    rows.default_to(width);
    channels.default_to(rows.count * rows.stride);
    batch.default_to(channels.count * channels.stride);
    extent = rows.around(width, "a row");
    const bool are_channels_inner = channels.stride <= batch.stride;
    for (const Step& step :
         are_channels_inner ? std::array{channels, batch} : std::array{batch, channels}) {
      if (step.count > 1) extent = step.around(extent, "a step");
    }
    if (rows.count == 1) rows.stride = width;
  }

  std::int64_t plane() const { return rows.count * rows.stride; }

  Step rows, channels, batch;
  std::int64_t extent = 0;
};

// Makes one axis of two, if the outer takes up where the inner leaves off.
void merge(Axis& inner, Axis& outer) {
  if (outer.image_stride != inner.count * inner.image_stride ||
      outer.out_stride != inner.count * inner.out_stride ||
      inner.count * outer.count > longest_axis) {
    return;
  }
  inner.count *= std::exchange(outer.count, 1);
}

// Takes out the longest axis that the recipe can walk. Its gaps cannot be negative.
Axis take_planes(std::array<Axis, 2>& axes, const Layout& image, const Layout& out) {
  merge(axes[0], axes[1]);
  merge(axes[1], axes[0]);
  if (axes[0].count < axes[1].count) std::swap(axes[0], axes[1]);
  for (Axis& axis : axes) {
    if (axis.count > 1 && axis.image_stride >= image.plane() && axis.out_stride >= out.plane()) {
      return std::exchange(axis, {});
    }
  }
  return {.image_stride = image.plane(), .out_stride = out.plane()};
}

}  // namespace

PlaneSize output_size(const burnish_conv2d_request& request) {
  const std::int64_t width = request.width;
  const std::int64_t height = request.height;
  require_within("width", width, 0, longest_axis);
  require_within("height", height, 0, longest_axis);
  require_within("filter_width", request.filter_width, 1, longest_filter);
  require_within("filter_height", request.filter_height, 1, longest_filter);
  known(request.border, "border", border_names.size());
  if (request.border != BURNISH_BORDER_VALID) return {.width = width, .height = height};

  const PlaneSize size{.width = std::max<std::int64_t>(width - request.filter_width + 1, 0),
                       .height = std::max<std::int64_t>(height - request.filter_height + 1, 0)};
  if (size.width * size.height == 0 && width * height != 0) {
    throw InputError(formatted(
        "filter_width and filter_height are {} and {}, and with a valid border the filter must fit "
        "the image, whose width and height are {} and {}",
        request.filter_width, request.filter_height, width, height));
  }
  return size;
}

Geometry::Geometry(const burnish_conv2d_request& request) {
  const PlaneSize size = output_size(request);
  const char* input = pixel_type(request.image_type, "image_type");
  const char* output = pixel_type(request.out_type, "out_type");
  if (request.rank != 0) require_within("rank", request.rank, 2, 4);
  const std::int64_t channels =
      optional_size("channels", request.channels, request.rank >= 3, longest_axis);
  const std::int64_t batch = optional_size("batch", request.batch, request.rank == 4, longest_axis);
  if (std::min({size.width, size.height, channels, batch}) == 0) return;

  const Layout image(request.width, {"image_pitch", request.height, request.image_pitch},
                     {"image_channel_stride", channels, request.image_channel_stride},
                     {"image_batch_stride", batch, request.image_batch_stride});
  const Layout out(size.width, {"out_pitch", size.height, request.out_pitch},
                   {"out_channel_stride", channels, request.out_channel_stride},
                   {"out_batch_stride", batch, request.out_batch_stride});
  image_bytes = image.extent * bytes_of(request.image_type);
  out_bytes = out.extent * bytes_of(request.out_type);
  narrowest_element = std::min(bytes_of(request.image_type), bytes_of(request.out_type));

  loops = {
      Axis{.count = channels,
           .image_stride = image.channels.stride,
           .out_stride = out.channels.stride},
      Axis{.count = batch, .image_stride = image.batch.stride, .out_stride = out.batch.stride}};
  const Axis planes = take_planes(loops, image, out);
  for (Axis& loop : loops) {
    loop.image_stride *= bytes_of(request.image_type);
    loop.out_stride *= bytes_of(request.out_type);
  }
  dimensions = {BURNISH_CHOICE("border", border_names[request.border]),
                BURNISH_CHOICE("input", input),
                BURNISH_CHOICE("output", output),
                BURNISH_SIZE("flip", request.flip != 0),
                BURNISH_SIZE("width", size.width),
                BURNISH_SIZE("height", size.height),
                BURNISH_SIZE("filter", request.filter_width),
                BURNISH_SIZE("filter_height", request.filter_height),
                BURNISH_SIZE("planes", planes.count),
                BURNISH_SIZE("image_gap", image.rows.stride - request.width),
                BURNISH_SIZE("image_plane_gap", planes.image_stride - image.plane()),
                BURNISH_SIZE("out_gap", out.rows.stride - size.width),
                BURNISH_SIZE("out_plane_gap", planes.out_stride - out.plane())};
}

}  // namespace burnish::ops::conv2d
