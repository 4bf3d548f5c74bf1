// A burnish_gemm for one kind of call.
#include "matmul_layout.hpp"
#include "prepared_product.hpp"

namespace burnish::python {
namespace {

// From its first element to its last. It may be null.
std::size_t extent_in_bytes(const Array* array) {
  if (array == nullptr || array->count() == 0) return 0;
  std::int64_t last = 0;
  for (std::size_t axis = 0; axis < array->rank; ++axis) {
    last += (array->shape[axis] - 1) * array->strides[axis];
  }
  return (last + 1) * type_bytes(array->type);
}

class PreparedGemm final : public PreparedProduct {
 public:
  explicit PreparedGemm(const ProductCall& call) : PreparedProduct(call, "a", "b") {
    const auto& [a, b, bias, out] = call.arrays;
    MatmulLayout layout(*a, *b);
    settle_output(call.arrays, layout.shape(), layout.columns(), layout.depth());
    layout.place_output(out);
    is_transposed_ = layout.has_transposed_output();
    if (is_transposed_) {
      // What is given for each column would be needed for each row.
      if (bias != nullptr || out_type() != ElementType::f32) {
        throw InputError(
            "with a bias or with integers, the last stride of 'out' must be one element");
      }
      layout.transpose();
    }
    auto request = BURNISH_INIT(burnish_gemm_request);
    loops_ = layout.describe(request);
    measure_in_bytes(call.arrays, request);
    is_packed_ =
        call.are_weights_constant && !is_transposed_ &&
        std::ranges::all_of(loops_, [](const BatchAxis& loop) { return loop.b_stride == 0; });
    request.a_type = c_type_of(a->type);
    request.b_type = c_type_of(b->type);
    request.c_type = c_type_of(out_type());
    request.weights = is_packed_ ? b->data : nullptr;
    const burnish_epilogue fields = epilogue();
    fill_settings(request, fields);
    placement().describe(request);
    placement().manage([&] { call_c(burnish_gemm_prepare, &request, &handle_); });
  }

  PreparedGemm(const PreparedGemm&) = delete;
  PreparedGemm& operator=(const PreparedGemm&) = delete;
  ~PreparedGemm() override {
    placement().manage([&] { burnish_gemm_release(handle_); });
  }

  std::size_t owned_bytes() const override { return burnish_gemm_owned_bytes(handle_); }
  burnish_status describe(burnish_candidate& pick) const override {
    return burnish_gemm_pick(handle_, &pick, nullptr);
  }

 private:
  struct Extents {
    std::size_t a = 0, b = 0, bias = 0, out = 0;
  };

  void measure_in_bytes(const ProductArrays& arrays, const burnish_gemm_request& request) {
    for (BatchAxis& loop : loops_) {
      loop.a_stride *= static_cast<std::int64_t>(type_bytes(arrays.a->type));
      loop.b_stride *= static_cast<std::int64_t>(type_bytes(arrays.b->type));
      loop.c_stride *= static_cast<std::int64_t>(type_bytes(out_type()));
    }
    if (arrays.out == nullptr || request.batch == 0) return;
    extents_ = {.a = extent_in_bytes(arrays.a),
                .b = extent_in_bytes(arrays.b),
                .bias = extent_in_bytes(arrays.bias),
                .out = extent_in_bytes(arrays.out)};
  }

  void set_epilogue(const burnish_epilogue& epilogue) override {
    call_c(burnish_gemm_set_epilogue, handle_, &epilogue);
  }

  // A run checks only its own matrices, and knows nothing of the arrays' names.
  void require_apart(const void* input, std::size_t bytes, const char* name,
                     const void* out) const {
    const auto from = reinterpret_cast<std::uintptr_t>(input);
    const auto to = reinterpret_cast<std::uintptr_t>(out);
    if (bytes > 0 && from < to + extents_.out && to < from + bytes) [[unlikely]] {
      throw InputError("'out' overlaps '" + std::string(name) + "'");
    }
  }

  void launch(const void* a, const void* b, const void* bias, void* out) override {
    require_apart(a, extents_.a, "a", out);
    require_apart(b, extents_.b, "b", out);
    require_apart(bias, extents_.bias, "bias", out);
    if (is_transposed_) std::swap(a, b);
    walk(loops_.size(), static_cast<const char*>(a), static_cast<const char*>(b), bias,
         static_cast<char*>(out));
  }

  void walk(std::size_t depth, const char* a, const char* b, const void* bias, char* c) {
    if (depth == 0) {
      call_c(burnish_gemm_run, handle_, a, is_packed_ ? nullptr : b, bias, c);
      return;
    }
    const BatchAxis& loop = loops_[depth - 1];
    for (std::int64_t at = 0; at < loop.count; ++at) {
      walk(depth - 1, a + at * loop.a_stride, b + at * loop.b_stride, bias, c + at * loop.c_stride);
    }
  }

  std::vector<BatchAxis> loops_;  // In bytes.
  Extents extents_;               // In bytes, if the output is the caller's.
  bool is_transposed_ = false;
  bool is_packed_ = false;
  burnish_gemm* handle_ = nullptr;
};

}  // namespace

std::unique_ptr<PreparedProduct> prepare_gemm(const ProductCall& call) {
  return std::make_unique<PreparedGemm>(call);
}

}  // namespace burnish::python
