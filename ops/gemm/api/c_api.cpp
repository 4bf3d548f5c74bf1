// The gemm and conv_nhwc functions of <burnish/ops.h>.
#include "gemm/api/product.hpp"
#include "gemm/api/windows.hpp"

using namespace burnish::c_api;
using burnish::ops::describe_pick;
using burnish::ops::gemm::operands_of;
using burnish::ops::gemm::Product;
using burnish::ops::gemm::Sweep;

// NOLINTBEGIN(readability-identifier-naming): the header's names.
struct burnish_gemm : Product {
  static burnish_gemm_request read(const burnish_gemm_request* request) {
    return read_struct<burnish_gemm_request>(request, "burnish_gemm_request");
  }
  static burnish::ops::Weights weights_in(const burnish_gemm_request& request) {
    return {.data = request.weights, .are_on_device = request.weights_are_on_device};
  }

  explicit burnish_gemm(const burnish_gemm_request& request)
      : Product(operands_of(request), request) {}
};

struct burnish_conv_nhwc : Product {
  static burnish_conv_nhwc_request read(const burnish_conv_nhwc_request* request) {
    return read_struct<burnish_conv_nhwc_request>(request, "burnish_conv_nhwc_request");
  }
  static burnish::ops::Weights weights_in(const burnish_conv_nhwc_request& request) {
    return {.data = request.weights};
  }

  explicit burnish_conv_nhwc(const burnish_conv_nhwc_request& request)
      : Product(operands_of(request), settings_in(request)) {}

 private:
  static burnish_gemm_request settings_in(const burnish_conv_nhwc_request& request) {
    burnish_gemm_request settings{};
    settings.epilogue = request.epilogue;
    settings.threads = request.threads;
    settings.pin = request.pin;
    settings.launches = request.launches;
    settings.bundle = request.bundle;
    return settings;
  }
};
// NOLINTEND(readability-identifier-naming)

namespace {

template <class Request, class Operator>
burnish_status prepare_product(const Request* request, Operator** op, burnish_error* error) {
  return guarded(error, [&] {
    required(op, "op") = nullptr;
    const Request given = Operator::read(request);
    auto prepared = std::make_unique<Operator>(given);
    prepared->prepare(Operator::weights_in(given), given.will_set_weights != 0);
    *op = prepared.release();
  });
}

}  // namespace

burnish_status burnish_gemm_explain(const burnish_gemm_request* request, burnish_visitor visitor,
                                    void* user, burnish_error* error) {
  return guarded(error, [&] { burnish_gemm(burnish_gemm::read(request)).explain(visitor, user); });
}

burnish_status burnish_gemm_prepare(const burnish_gemm_request* request, burnish_gemm** op,
                                    burnish_error* error) {
  return prepare_product(request, op, error);
}

void burnish_gemm_release(burnish_gemm* op) { delete op; }

burnish_status burnish_gemm_pick(const burnish_gemm* op, burnish_candidate* pick,
                                 burnish_error* error) {
  return guarded(error, [&] { describe_pick(required(op, "op").stage(), pick); });
}

size_t burnish_gemm_owned_bytes(const burnish_gemm* op) {
  return op == nullptr ? 0 : op->owned_bytes();
}

burnish_status burnish_gemm_set_weights(burnish_gemm* op, const void* weights, int are_on_device,
                                        burnish_error* error) {
  return guarded(error, [&] {
    required(op, "op").set_weights(
        {.data = weights, .are_on_device = static_cast<std::uint32_t>(are_on_device)});
  });
}

burnish_status burnish_gemm_set_epilogue(burnish_gemm* op, const burnish_epilogue* epilogue,
                                         burnish_error* error) {
  return guarded(error, [&] { required(op, "op").set_epilogue(epilogue); });
}

burnish_status burnish_gemm_set_queue(burnish_gemm* op, void* queue, burnish_error* error) {
  return guarded(error, [&] { required(op, "op").set_queue(queue); });
}

burnish_status burnish_gemm_run(burnish_gemm* op, const void* a, const void* b, const void* bias,
                                void* c, burnish_error* error) {
  return guarded(error, [&] { required(op, "op").run(a, b, bias, c); });
}

burnish_status burnish_conv_nhwc_output_size(const burnish_conv_nhwc_request* request,
                                             int64_t* width, int64_t* height,
                                             burnish_error* error) {
  return guarded(error, [&] {
    const burnish_conv_nhwc_request given = burnish_conv_nhwc::read(request);
    required(width, "width") = Sweep::across(given).windows;
    required(height, "height") = Sweep::down(given).windows;
  });
}

burnish_status burnish_conv_nhwc_explain(const burnish_conv_nhwc_request* request,
                                         burnish_visitor visitor, void* user,
                                         burnish_error* error) {
  return guarded(
      error, [&] { burnish_conv_nhwc(burnish_conv_nhwc::read(request)).explain(visitor, user); });
}

burnish_status burnish_conv_nhwc_prepare(const burnish_conv_nhwc_request* request,
                                         burnish_conv_nhwc** op, burnish_error* error) {
  return prepare_product(request, op, error);
}

void burnish_conv_nhwc_release(burnish_conv_nhwc* op) { delete op; }

burnish_status burnish_conv_nhwc_pick(const burnish_conv_nhwc* op, burnish_candidate* pick,
                                      burnish_error* error) {
  return guarded(error, [&] { describe_pick(required(op, "op").stage(), pick); });
}

size_t burnish_conv_nhwc_owned_bytes(const burnish_conv_nhwc* op) {
  return op == nullptr ? 0 : op->owned_bytes();
}

burnish_status burnish_conv_nhwc_set_weights(burnish_conv_nhwc* op, const void* weights,
                                             burnish_error* error) {
  return guarded(error, [&] { required(op, "op").set_weights({.data = weights}); });
}

burnish_status burnish_conv_nhwc_set_epilogue(burnish_conv_nhwc* op,
                                              const burnish_epilogue* epilogue,
                                              burnish_error* error) {
  return guarded(error, [&] { required(op, "op").set_epilogue(epilogue); });
}

burnish_status burnish_conv_nhwc_run(burnish_conv_nhwc* op, const void* image, const void* bias,
                                     void* out, burnish_error* error) {
  return guarded(error, [&] { required(op, "op").run(image, nullptr, bias, out); });
}
