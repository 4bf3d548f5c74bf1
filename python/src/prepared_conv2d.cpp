#include "prepared_conv2d.hpp"

#include <algorithm>
#include <cstring>

namespace burnish::python {
namespace {

// Some tens of microseconds. To get the GIL back from a busy thread takes milliseconds.
constexpr double most_products_with_gil = 1 << 20;
constexpr double products_to_move_a_pixel = 8;

std::vector<std::int64_t> sizes_of(const Planes& planes) {
  std::vector<std::int64_t> shape(planes.sizes.begin(), planes.sizes.begin() + planes.rank);
  std::ranges::reverse(shape);
  return shape;
}

// To the library a stride of 0 is the default, and it has none for columns.
void require_forward_rows(const Planes& planes, const std::string& name) {
  const std::span sizes = std::span(planes.sizes).first(planes.rank);
  if (std::ranges::count(sizes, 0) > 0) return;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const std::int64_t stride = planes.strides[axis];
    if (sizes[axis] == 1 || (axis == 0 ? stride == 1 : stride > 0)) continue;
    throw InputError("the last stride of '" + name +
                     "' must be one element, and the others positive: pass a contiguous array");
  }
}

burnish_conv2d_request request_of(const Conv2dCall& call, const Conv2dOptions& options) {
  auto request = BURNISH_INIT(burnish_conv2d_request);
  request.width = call.image.sizes[0];
  request.height = call.image.sizes[1];
  request.channels = call.image.sizes[2];
  request.batch = call.image.sizes[3];
  request.rank = static_cast<std::int64_t>(call.image.rank);
  request.image_pitch = call.image.strides[1];
  request.image_channel_stride = call.image.strides[2];
  request.image_batch_stride = call.image.strides[3];
  request.out_pitch = call.out.strides[1];
  request.out_channel_stride = call.out.strides[2];
  request.out_batch_stride = call.out.strides[3];
  request.image_type = c_type_of(call.image.type);
  request.filter_width = call.filter_width;
  request.filter_height = call.filter_height;
  request.weights_are_on_device = call.are_weights_on_device ? 1 : 0;
  request.launches = call.are_weights_on_device ? 1 : 0;
  request.flip = options.flip ? 1 : 0;
  request.fill = options.fill;
  request.border = options.border;
  call.placement.describe(request);
  request.threads = options.threads;
  request.pin = options.pin.c_str();
  request.bundle = options.bundle.handle.get();
  return request;
}

template <class Real>
void convert_weights(const Array& weights, std::vector<float>& converted) {
  converted.resize(weights.count());
  for (std::int64_t y = 0; y < weights.shape[0]; ++y) {
    const Real* row = static_cast<const Real*>(weights.data) + y * weights.strides[0];
    for (std::int64_t x = 0; x < weights.shape[1]; ++x) {
      converted[y * weights.shape[1] + x] = static_cast<float>(row[x * weights.strides[1]]);
    }
  }
}

std::span<const float> row_major(const Array& weights, std::vector<float>& room) {
  if (is_plain_filter(weights)) {
    return {static_cast<const float*>(weights.data), static_cast<std::size_t>(weights.count())};
  }
  (weights.type == ElementType::f32 ? convert_weights<float> : convert_weights<double>)(weights,
                                                                                        room);
  return room;
}

}  // namespace

bool is_plain_filter(const Array& weights) {
  return weights.rank == 2 && weights.type == ElementType::f32 &&
         (weights.shape[1] == 1 || weights.strides[1] == 1) &&
         (weights.shape[0] == 1 || weights.strides[0] == weights.shape[1]);
}

Planes Planes::of(const Array& array, const char* name) {
  if (array.rank < 2 || array.rank > max_rank) {
    throw InputError("'" + std::string(name) + "' must have 2 to 4 axes, the last two its height " +
                     "and width, and has " + std::to_string(array.rank));
  }
  if (array.type != ElementType::f32 && array.type != ElementType::u8) {
    throw InputError("'" + std::string(name) + "' holds " + type_name(array.type) +
                     ", and must hold float32 or uint8: convert it with .astype('float32'), or " +
                     "with .float() in PyTorch");
  }
  Planes planes{.rank = array.rank, .type = array.type};
  for (std::size_t axis = 0; axis < array.rank; ++axis) {
    const std::size_t theirs = array.rank - 1 - axis;
    planes.sizes[axis] = array.shape[theirs];
    planes.strides[axis] = array.shape[theirs] > 1 ? array.strides[theirs] : 0;
  }
  return planes;
}

PreparedConv2d::PreparedConv2d(const Conv2dCall& call, Conv2dOptions options, const Array& weights,
                               Stream stream)
    : call_(call), options_(std::move(options)), stream_(std::move(stream)) {
  require_forward_rows(call.image, "image");
  require_forward_rows(call.out, "out");
  burnish_conv2d_request request = request_of(call, options_);
  settle_output(request);
  request.weights = weights.data;
  if (!call.are_weights_on_device) {
    const std::span<const float> given = row_major(weights, converted_);
    weights_.assign(given.begin(), given.end());
    request.weights = weights_.data();
  }
  call.placement.manage([&] { call_c(burnish_conv2d_prepare, &request, &handle_); });
}

PreparedConv2d::~PreparedConv2d() {
  call_.placement.manage([&] { burnish_conv2d_release(handle_); });
}

void PreparedConv2d::settle_output(burnish_conv2d_request& request) {
  const bool is_given = call_.out.rank != 0;
  Planes wanted = call_.image;
  wanted.type = options_.out_type.value_or(is_given ? call_.out.type : call_.image.type);
  call_c(burnish_conv2d_output_size, &request, wanted.sizes.data(), &wanted.sizes[1]);
  request.out_type = c_type_of(wanted.type);
  output_ = Output(sizes_of(wanted), wanted.type);
  if (is_given) {
    output_.require_shape(sizes_of(call_.out));
    output_.require_type(call_.out.type);
  }
  double products =
      static_cast<double>(call_.filter_width * call_.filter_height) + products_to_move_a_pixel;
  for (const std::int64_t size : std::span(wanted.sizes).first(wanted.rank)) {
    products *= static_cast<double>(size);
  }
  is_brief_ = !call_.placement.is_gpu() && products <= most_products_with_gil;
}

void PreparedConv2d::follow(const Array& weights) {
  const std::span<const float> given = row_major(weights, converted_);
  if (std::memcmp(given.data(), weights_.data(), given.size_bytes()) == 0) return;
  std::vector<float> fresh(given.begin(), given.end());  // Which no other thread can change.
  call_.placement.manage([&] { call_c(burnish_conv2d_set_weights, handle_, fresh.data(), 0); });
  weights_ = std::move(fresh);
}

void PreparedConv2d::run(const void* image, const Array& weights, void* out) {
  if (!call_.are_weights_on_device) follow(weights);
  const auto launch = [&] {
    // To see whether those have changed would be to wait for the stream.
    if (call_.are_weights_on_device) {
      call_c(burnish_conv2d_set_weights, handle_, weights.data, BURNISH_LENT);
    }
    call_c(burnish_conv2d_run, handle_, image, out);
  };
  is_brief_ ? launch() : without_gil(launch);
}

}  // namespace burnish::python
