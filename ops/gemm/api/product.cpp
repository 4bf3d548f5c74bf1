#include "gemm/api/product.hpp"

namespace burnish::ops::gemm {
namespace {

// By integers, since a buffer that is not used may be null.
void* advanced(const void* data, std::int64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(data) + bytes);
}

}  // namespace

Product::Product(Operands operands, const burnish_gemm_request& request)
    : operands_(std::move(operands)),
      epilogue_(request.epilogue, operands_),
      supplier_("gemm", request) {
  if (request.backend != BURNISH_CPU && operands_.a.type != BURNISH_F32) {
    throw NoEntry(formatted("gemm multiplies {} only on the CPU: CUDA and OpenCL take f32",
                            type_names[operands_.a.type]));
  }
  if (operands_.is_empty()) return;
  if (!epilogue_.reads_inputs) operands_.drop_inputs();
  launches_ = Launches::of(operands_, epilogue_);
  if (request.backend == BURNISH_OPENCL && launches_.count > 1) {
    throw InputError(
        "on OpenCL a batch must take one launch: each _batch_stride must be at least the matrix's "
        "rows times its pitch, and one_a cannot be set");
  }
  const auto buffer_of = [&](const Matrix& matrix) {
    return Buffer{.name = matrix.names->buffer,
                  .bytes = matrix.bytes(operands_.batch),
                  .step = matrix.stride * bytes_of(matrix.type)};
  };
  a_ = buffer_of(operands_.a);
  b_ = buffer_of(operands_.b);
  c_ = buffer_of(operands_.c);
  bias_ = {.name = "bias", .bytes = epilogue_.has_bias ? operands_.n * bytes_of(BURNISH_I32) : 0};
}

burnish_request Product::request() const {
  return supplier_.request_for(launches_.dimensions, bytes_of(operands_.a.type));
}

void Product::explain(burnish_visitor visitor, void* user) const {
  if (!operands_.is_empty()) supplier_.explain(request(), visitor, user);
}

burnish_fixed Product::weights_of_stage(Weights weights, std::size_t index) const {
  c_api::required(static_cast<const char*>(weights.data), "weights");
  const std::int64_t start = static_cast<std::int64_t>(index) * b_.step;
  weights.data = advanced(weights.data, start);
  return weights.as_fixed(b_.bytes - start);
}

void Product::prepare(Weights weights, bool will_set_weights) {
  will_set_weights_ = will_set_weights;
  if (operands_.is_empty()) return;
  const bool has_weights = operands_.is_packed && b_.bytes > 0;
  const std::size_t count = has_weights && b_.step != 0 ? launches_.count : 1;
  const std::vector<std::int32_t> offsets = std::move(operands_.offsets);  // The stage has a copy.
  for (std::size_t index = 0; index < count; ++index) {
    std::vector<burnish_fixed> fixed;
    if (has_weights) fixed.push_back(weights_of_stage(weights, index));
    if (!offsets.empty()) {
      fixed.push_back(BURNISH_FIXED("offsets", offsets.data(), std::span(offsets).size_bytes()));
    }
    burnish_request wanted = request();
    wanted.fixed = fixed.data();
    wanted.fixed_count = fixed.size();
    wanted.will_set_fixed = will_set_weights ? 1 : 0;
    stages_.push_back(supplier_.prepare(wanted));
  }
}

void Product::set_weights(Weights weights) {
  if (!will_set_weights_) throw InputError("the operator was prepared without will_set_weights");
  if (b_.bytes == 0) return;
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    const burnish_fixed fixed = weights_of_stage(weights, index);
    call(burnish_set_fixed, stages_[index].get(), &fixed, 1);
  }
}

void Product::set_epilogue(const burnish_epilogue* given) {
  Epilogue fresh(given, operands_);
  fresh.require_same_kind(epilogue_);
  epilogue_ = std::move(fresh);
}

std::size_t Product::owned_bytes() const {
  auto signature = BURNISH_INIT(burnish_signature);
  if (burnish_stage_signature(stage(), &signature, nullptr) != BURNISH_OK) return 0;
  return signature.owned_bytes * stages_.size();
}

// A launch checks only its own matrices, and by the recipe's names. A cl_mem is no address.
inline void Product::check_input(const Buffer& input, const void* data, const void* c) const {
  if (input.bytes == 0) return;
  c_api::required(static_cast<const char*>(data), input.name);
  if (overlap(data, input.bytes, c, c_.bytes) && supplier_.backend() != BURNISH_OPENCL)
      [[unlikely]] {
    throw InputError(formatted("output '{}' overlaps '{}'", c_.name, input.name));
  }
}

void Product::run(const void* a, const void* b, const void* bias, void* c) {
  if (stages_.empty()) return;
  c_api::required(static_cast<char*>(c), c_.name);
  check_input(a_, a, c);
  check_input(bias_, bias, c);
  if (!operands_.is_packed) {
    check_input(b_, b, c);
  } else if (b != nullptr) {
    throw InputError("b must be null, since the operator has weights");
  }
  if (bias != nullptr && !epilogue_.has_bias) {
    throw InputError("bias must be null, since the epilogue's has_bias is 0");
  }
  for (std::int64_t item = 0; item < launches_.count; ++item) {
    void* out = advanced(c, item * c_.step);
    // The recipe has `c` or `c_added`, and ignores the other.
    const std::array<void*, 6> buffers{advanced(a, item * a_.step),
                                       advanced(b, item * b_.step),
                                       const_cast<void*>(bias),
                                       epilogue_.scales.data(),
                                       out,
                                       out};
    call(burnish_launch, stages_[stages_.size() > 1 ? item : 0].get(), buffers.data(),
         buffers.size(), epilogue_.scalars.data(), epilogue_.scalars.size());
  }
}

}  // namespace burnish::ops::gemm
