// A burnish_conv_nhwc for one kind of call.
#include "items.hpp"
#include "prepared_product.hpp"

namespace burnish::python {
namespace {

struct PixelStrides {
  std::int64_t pixel = 0;
  std::int64_t batch = 0;
};

PixelStrides pixel_strides(const Array& array, const std::string& name) {
  if (array.count() == 0) return {};
  const auto sizes = shape_of(array).last(3);
  const auto strides = std::span(array.strides).first(array.rank).last(3);
  const std::int64_t down = sizes[0] > 1 ? strides[0] : sizes[2];
  const std::int64_t pixel = sizes[1] > 1 ? strides[1] : down;
  const bool is_batch = array.rank == 4 && array.shape[0] > 1;
  if ((sizes[2] > 1 && strides[2] != 1) || pixel < sizes[2] ||
      (sizes[0] > 1 && down != sizes[1] * pixel) || (is_batch && array.strides[0] <= 0)) {
    throw InputError("the channels of '" + name +
                     "' must be adjacent, and its pixels evenly spaced: pass a contiguous array");
  }
  return {.pixel = pixel, .batch = is_batch ? array.strides[0] : 0};
}

// Whether it has no gaps when its axes are taken in that order, from the innermost.
bool is_dense_in(const Array& array, const std::array<std::size_t, 4>& order) {
  std::int64_t stride = 1;
  for (const std::size_t axis : order) {
    if (array.shape[axis] > 1 && array.strides[axis] != stride) return array.count() == 0;
    stride *= array.shape[axis];
  }
  return true;
}

void describe_weights(const Array& weights, burnish_conv_nhwc_request& request) {
  if (weights.rank != 4 || weights.shape[2] != request.channels) {
    throw InputError(nb::str("'weights' has the shape {}, and must have (filter height, filter "
                             "width, {}, output channels)")
                         .format(to_tuple(shape_of(weights)), request.channels)
                         .c_str());
  }
  request.filter_height = weights.shape[0];
  request.filter_width = weights.shape[1];
  request.out_channels = weights.shape[3];
  request.weights_type = c_type_of(weights.type);
  request.weights = weights.data;
  if (is_dense_in(weights, {3, 2, 1, 0})) return;
  if (!is_dense_in(weights, {2, 1, 0, 3})) {
    throw InputError("'weights' has gaps: pass a contiguous array");
  }
  request.transpose_weights = 1;
}

// Before and after, for one window in each stride. An odd pixel goes after.
std::pair<std::int64_t, std::int64_t> same_padding(std::int64_t size, std::int64_t taps,
                                                   std::int64_t stride, std::int64_t dilation) {
  const std::int64_t total =
      std::max<std::int64_t>((size - 1) / stride * stride + (taps - 1) * dilation + 1 - size, 0);
  return {total / 2, total - total / 2};
}

void describe_window(const Window& window, burnish_conv_nhwc_request& request) {
  std::tie(request.stride_y, request.stride_x) = std::tuple_cat(window.stride);
  std::tie(request.dilation_y, request.dilation_x) = std::tuple_cat(window.dilation);
  std::tie(request.pad_top, request.pad_bottom, request.pad_left, request.pad_right) =
      std::tuple_cat(window.padding);
  if (!window.pads_to_same) return;
  std::tie(request.pad_top, request.pad_bottom) =
      same_padding(request.height, request.filter_height, request.stride_y, request.dilation_y);
  std::tie(request.pad_left, request.pad_right) =
      same_padding(request.width, request.filter_width, request.stride_x, request.dilation_x);
}

class PreparedConvNhwc final : public PreparedProduct {
 public:
  explicit PreparedConvNhwc(const ProductCall& call)
      : PreparedProduct(call, "image", "weights"), follows_weights_(!call.are_weights_constant) {
    const Array& image = *call.arrays.a;
    if (placement().is_gpu()) throw NoEntry("conv_nhwc runs only on the CPU");
    if (image.rank != 3 && image.rank != 4) {
      throw InputError(
          "'image' must have 3 or 4 axes, the last three its height, width and "
          "channels, and has " +
          std::to_string(image.rank));
    }
    std::vector<std::int64_t> shape(shape_of(image).begin(), shape_of(image).end());
    const std::span<std::int64_t> sizes = std::span(shape).last(3);
    auto request = BURNISH_INIT(burnish_conv_nhwc_request);
    request.rank = static_cast<std::int64_t>(image.rank);
    request.batch = image.rank == 4 ? shape[0] : 0;
    request.height = sizes[0];
    request.width = sizes[1];
    request.channels = sizes[2];
    describe_weights(*call.arrays.b, request);
    describe_window(*options().window, request);
    call_c(burnish_conv_nhwc_output_size, &request, &sizes[1], sizes.data());
    sizes[2] = request.out_channels;
    settle_output(call.arrays, shape, request.out_channels,
                  request.filter_height * request.filter_width * request.channels);

    const PixelStrides from = pixel_strides(image, "image");
    const PixelStrides to =
        call.arrays.out == nullptr ? PixelStrides() : pixel_strides(*call.arrays.out, "out");
    request.image_pixel_stride = from.pixel;
    request.image_batch_stride = from.batch;
    request.out_pixel_stride = to.pixel;
    request.out_batch_stride = to.batch;
    request.image_type = c_type_of(image.type);
    request.out_type = c_type_of(out_type());
    request.will_set_weights = request.launches = follows_weights_ ? 1 : 0;
    const burnish_epilogue fields = epilogue();
    fill_settings(request, fields);
    call_c(burnish_conv_nhwc_prepare, &request, &handle_);
  }

  PreparedConvNhwc(const PreparedConvNhwc&) = delete;
  PreparedConvNhwc& operator=(const PreparedConvNhwc&) = delete;
  ~PreparedConvNhwc() override { burnish_conv_nhwc_release(handle_); }

  std::size_t owned_bytes() const override { return burnish_conv_nhwc_owned_bytes(handle_); }
  burnish_status describe(burnish_candidate& pick) const override {
    return burnish_conv_nhwc_pick(handle_, &pick, nullptr);
  }

 private:
  void set_epilogue(const burnish_epilogue& epilogue) override {
    call_c(burnish_conv_nhwc_set_epilogue, handle_, &epilogue);
  }

  void launch(const void* image, const void* weights, const void* bias, void* out) override {
    if (follows_weights_) call_c(burnish_conv_nhwc_set_weights, handle_, weights);
    call_c(burnish_conv_nhwc_run, handle_, image, bias, out);
  }

  bool follows_weights_;
  burnish_conv_nhwc* handle_ = nullptr;
};

}  // namespace

std::unique_ptr<PreparedProduct> prepare_conv_nhwc(const ProductCall& call) {
  return std::make_unique<PreparedConvNhwc>(call);
}

}  // namespace burnish::python
