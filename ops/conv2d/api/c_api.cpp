// The conv2d functions of <burnish/ops.h>.
#include "conv2d/api/convolution.hpp"

using namespace burnish;
using namespace burnish::c_api;
using namespace burnish::ops::conv2d;

// NOLINTNEXTLINE(readability-identifier-naming): the header's name.
struct burnish_conv2d : Convolution {
  using Convolution::Convolution;
};

namespace {

burnish_conv2d_request read_request(const burnish_conv2d_request* request) {
  return read_struct<burnish_conv2d_request>(request, "burnish_conv2d_request");
}

ops::Weights weights_in(const burnish_conv2d_request& request) {
  return {.data = request.weights, .are_on_device = request.weights_are_on_device};
}

}  // namespace

burnish_status burnish_conv2d_output_size(const burnish_conv2d_request* request, int64_t* width,
                                          int64_t* height, burnish_error* error) {
  return guarded(error, [&] {
    const PlaneSize size = output_size(read_request(request));
    required(width, "width") = size.width;
    required(height, "height") = size.height;
  });
}

burnish_status burnish_conv2d_explain(const burnish_conv2d_request* request,
                                      burnish_visitor visitor, void* user, burnish_error* error) {
  return guarded(error, [&] {
    const burnish_conv2d_request given = read_request(request);
    Convolution(given).explain(weights_in(given), visitor, user);
  });
}

burnish_status burnish_conv2d_prepare(const burnish_conv2d_request* request, burnish_conv2d** op,
                                      burnish_error* error) {
  return guarded(error, [&] {
    required(op, "op") = nullptr;
    const burnish_conv2d_request given = read_request(request);
    auto prepared = std::make_unique<burnish_conv2d>(given);
    prepared->set_weights(weights_in(given));
    *op = prepared.release();
  });
}

void burnish_conv2d_release(burnish_conv2d* op) { delete op; }

burnish_status burnish_conv2d_pick(const burnish_conv2d* op, burnish_candidate* pick,
                                   burnish_error* error) {
  return guarded(error, [&] { ops::describe_pick(required(op, "op").stage(), pick); });
}

int burnish_conv2d_is_separated(const burnish_conv2d* op) {
  return op != nullptr && op->is_separated() ? 1 : 0;
}

burnish_status burnish_conv2d_set_weights(burnish_conv2d* op, const void* weights,
                                          int are_on_device, burnish_error* error) {
  return guarded(error, [&] {
    required(op, "op").set_weights(
        {.data = weights, .are_on_device = static_cast<std::uint32_t>(are_on_device)});
  });
}

burnish_status burnish_conv2d_set_queue(burnish_conv2d* op, void* queue, burnish_error* error) {
  return guarded(error, [&] { required(op, "op").set_queue(queue); });
}

burnish_status burnish_conv2d_run(burnish_conv2d* op, const void* image, void* out,
                                  burnish_error* error) {
  return guarded(error, [&] { required(op, "op").run(image, out); });
}
