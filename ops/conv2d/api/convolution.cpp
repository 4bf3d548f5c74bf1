#include "conv2d/api/convolution.hpp"

#include <cmath>
#include <limits>

#include "common/fields.hpp"
#include "conv2d/api/separable.hpp"

namespace burnish::ops::conv2d {

Convolution::Convolution(const burnish_conv2d_request& request)
    : geometry_(request), request_(request), supplier_("conv2d", request) {
  if (!std::isfinite(request.fill) || std::abs(request.fill) > std::numeric_limits<float>::max()) {
    throw InputError(formatted("fill is {}, and must be finite as an f32", request.fill));
  }
  if (request.backend == BURNISH_OPENCL && !geometry_.is_one_launch()) {
    throw InputError(
        "on OpenCL the planes must be evenly spaced, and whole pitches apart: each _batch_stride "
        "must be channels times its _channel_stride, and that at least the height times the pitch");
  }
  for (const Form form : {whole, separated}) {
    dimensions_[form] = geometry_.dimensions;
    dimensions_[form].push_back(BURNISH_SIZE("separable", form == separated));
  }
}

burnish_request Convolution::request_for(Form form) const {
  burnish_request request = supplier_.request_for(dimensions_[form], geometry_.narrowest_element);
  request.will_set_fixed = 1;
  return request;
}

std::vector<float> Convolution::checked_factors(Weights weights) const {
  const auto* first = static_cast<const float*>(weights.data);
  c_api::required(first, "weights");
  if (weights.are_on_device != 0) return {};
  const std::span<const float> taps(first, request_.filter_width * request_.filter_height);
  const auto bad = std::ranges::find_if_not(taps, [](float tap) { return std::isfinite(tap); });
  if (bad != taps.end()) {
    const std::int64_t at = bad - taps.begin();
    throw InputError(formatted("weights[{}][{}] is {} as an f32, and must be finite",
                               at / request_.filter_width, at % request_.filter_width, *bad));
  }
  return factors_of(taps, request_.filter_width);
}

void Convolution::explain(Weights weights, burnish_visitor visitor, void* user) const {
  const bool is_separable = !checked_factors(weights).empty();
  if (geometry_.is_empty()) return;
  supplier_.explain(request_for(whole), visitor, user);
  if (is_separable) supplier_.explain(request_for(separated), visitor, user);
}

bool Convolution::prefers_factors() {
  if (!prefers_factors_) {
    const std::optional<Offer> apart = supplier_.best_offer(request_for(separated));
    const std::optional<Offer> together = supplier_.best_offer(request_for(whole));
    prefers_factors_ = apart && (!together || apart->seconds < together->seconds);
  }
  return *prefers_factors_;
}

void Convolution::set_weights(Weights weights) {
  const std::vector<float> factors = checked_factors(weights);
  if (geometry_.is_empty()) return;
  if (!factors.empty() && prefers_factors()) {
    load(separated, BURNISH_FIXED("weights", factors.data(), factors.size() * sizeof(float)));
    return;
  }
  const std::size_t taps = request_.filter_width * request_.filter_height;
  load(whole, weights.as_fixed(taps * sizeof(float)));
}

// The other form's stage is kept: its launches may be in flight, and its turn may come again.
void Convolution::load(Form form, const burnish_fixed& weights) {
  if (stages_[form]) {
    call(burnish_set_fixed, stages_[form].get(), &weights, 1);
  } else {
    burnish_request request = request_for(form);
    request.fixed = &weights;
    request.fixed_count = 1;
    stages_[form] = supplier_.prepare(request);
  }
  form_ = form;
}

void Convolution::set_queue(void* queue) { supplier_.set_queue(queue, stages_); }

void Convolution::launch(const void* image, void* out) {
  const std::array buffers{const_cast<void*>(image), out};
  call(burnish_launch, stages_[form_].get(), buffers.data(), buffers.size(), &request_.fill, 1);
}

void Convolution::run(const void* image, void* out) {
  if (geometry_.is_empty()) return;
  if (geometry_.is_one_launch()) {
    launch(image, out);
    return;
  }
  // A launch checks only its own planes.
  const char* from = &c_api::required(static_cast<const char*>(image), "image");
  char* to = &c_api::required(static_cast<char*>(out), "out");
  if (overlap(from, geometry_.image_bytes, to, geometry_.out_bytes)) {
    throw InputError("output 'out' overlaps 'image'");
  }
  const auto& [inner, outer] = geometry_.loops;
  for (std::int64_t j = 0; j < outer.count; ++j) {
    for (std::int64_t i = 0; i < inner.count; ++i) {
      launch(from + j * outer.image_stride + i * inner.image_stride,
             to + j * outer.out_stride + i * inner.out_stride);
    }
  }
}

}  // namespace burnish::ops::conv2d
