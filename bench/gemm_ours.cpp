// The matrix product and the NHWC convolution through their C interfaces.
#include "gemm_calls.hpp"

namespace {

burnish_error error{.struct_size = sizeof error};

void require(burnish_status status) {
  if (status != BURNISH_OK) throw std::runtime_error(error.message);
}

burnish_epilogue epilogue_of(const Product& product) {
  auto epilogue = BURNISH_INIT(burnish_epilogue);
  epilogue.scales = product.scales;
  epilogue.scale_count = product.scales != nullptr ? product.n : 0;
  return epilogue;
}

burnish_gemm_request request_for(const Product& product, const Place& place,
                                 const burnish_epilogue& epilogue) {
  auto request = BURNISH_INIT(burnish_gemm_request);
  request.m = product.m;
  request.n = product.n;
  request.k = product.k;
  request.a_type = product.a_type;
  request.b_type = product.b_type;
  request.c_type = product.c_type;
  request.weights = product.is_packed != 0 ? product.b : nullptr;
  request.epilogue = &epilogue;
  request.backend = place.backend;
  request.threads = place.threads;
  request.queue = place.queue;
  return request;
}

}  // namespace

// One name a line, the pick first. Null if it fails.
extern "C" const char* candidates(const Product& product, const Place& place) {
  static std::string names;
  names.clear();
  const burnish_epilogue epilogue = epilogue_of(product);
  const burnish_gemm_request request = request_for(product, place, epilogue);
  const auto add = [](const burnish_candidate* candidate, void* /*user*/) {
    if (candidate->exclusion == nullptr) names += std::string(candidate->name) + '\n';
  };
  if (burnish_gemm_explain(&request, add, nullptr, &error) == BURNISH_OK) return names.c_str();
  failure = error.message;
  return nullptr;
}

extern "C" Call* our_gemm(const Product& product, const Place& place, const char* pin) {
  return make_call([&] {
    const burnish_epilogue epilogue = epilogue_of(product);
    burnish_gemm_request request = request_for(product, place, epilogue);
    request.pin = pin;
    burnish_gemm* prepared = nullptr;
    require(burnish_gemm_prepare(&request, &prepared, &error));
    return [op = std::shared_ptr<burnish_gemm>(prepared, burnish_gemm_release), a = product.a,
            b = product.is_packed != 0 ? nullptr : product.b,
            c = product.c] { require(burnish_gemm_run(op.get(), a, b, nullptr, c, &error)); };
  });
}

extern "C" Call* our_convolution(const Product& product, const Layer& layer, const Place& place) {
  return make_call([&] {
    const burnish_epilogue epilogue = epilogue_of(product);
    auto request = BURNISH_INIT(burnish_conv_nhwc_request);
    request.width = request.height = layer.side;
    request.channels = layer.channels;
    request.out_channels = product.n;
    request.filter_width = request.filter_height = layer.filter;
    request.stride_x = request.stride_y = layer.stride;
    request.pad_left = request.pad_right = request.pad_top = request.pad_bottom = layer.filter / 2;
    request.image_type = product.a_type;
    request.weights_type = product.b_type;
    request.out_type = product.c_type;
    request.weights = product.b;
    request.epilogue = &epilogue;
    request.threads = place.threads;
    burnish_conv_nhwc* prepared = nullptr;
    require(burnish_conv_nhwc_prepare(&request, &prepared, &error));
    return [op = std::shared_ptr<burnish_conv_nhwc>(prepared, burnish_conv_nhwc_release), product] {
      require(burnish_conv_nhwc_run(op.get(), product.a, nullptr, product.c, &error));
    };
  });
}
