// OpenBLAS, MKL and oneDNN. The first two have the same symbols, so Python opens each on its own.
#include <dlfcn.h>
#include <mkl_cblas.h>

#include <cstdlib>
#include <dnnl.hpp>

#include "gemm_calls.hpp"

namespace {

using dnnl::memory;
using Tag = memory::format_tag;

template <class Function>
Function* function_in(void* library, const char* name) {
  void* found = dlsym(library, name);
  if (found == nullptr) throw std::runtime_error(std::string("there is no ") + name);
  return reinterpret_cast<Function*>(found);
}

// A Product as a BLAS takes it.
struct Floats {
  explicit Floats(const Product& product)
      : m(static_cast<int>(product.m)),
        n(static_cast<int>(product.n)),
        k(static_cast<int>(product.k)),
        a(static_cast<float*>(product.a)),
        b(static_cast<float*>(product.b)),
        c(static_cast<float*>(product.c)) {}

  int m, n, k;
  float *a, *b, *c;
};

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

memory::desc described(const memory::dims& sizes, burnish_type type, Tag layout) {
  using enum memory::data_type;
  const std::unordered_map<burnish_type, memory::data_type> types{{BURNISH_F32, f32},
                                                                  {BURNISH_BF16, bf16},
                                                                  {BURNISH_U8, u8},
                                                                  {BURNISH_I8, s8},
                                                                  {BURNISH_I32, s32}};
  return {sizes, types.at(type), layout};
}

dnnl::primitive_attr attributes_of(const Product& product, int axis_of_columns) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  if (product.scales != nullptr) attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 1 << axis_of_columns);
  return attributes;
}

// It goes through the C interface, which builds no map of the arguments at each call.
Call prepared(const dnnl::primitive_desc& plan, const Product& product, const memory::desc& b) {
  dnnl::stream stream(engine());
  memory weights(b, engine(), product.b);
  if (plan.weights_desc() != b) {
    memory packed(plan.weights_desc(), engine());
    dnnl::reorder(weights, packed).execute(stream, weights, packed);
    stream.wait();
    weights = packed;
  }
  std::unordered_map<int, memory> buffers{
      {DNNL_ARG_SRC, {plan.src_desc(), engine(), product.a}},
      {DNNL_ARG_WEIGHTS, weights},
      {DNNL_ARG_DST, {plan.dst_desc(), engine(), product.c}},
      {DNNL_ARG_SCRATCHPAD, {plan.scratchpad_desc(), engine()}}};
  if (product.scales != nullptr) {
    buffers[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] = {described({product.n}, BURNISH_F32, Tag::a),
                                                        engine(), product.scales};
  }
  std::vector<dnnl_exec_arg_t> arguments;
  arguments.reserve(buffers.size());
  for (const auto& [role, buffer] : buffers) {
    arguments.push_back({.arg = role, .memory = buffer.get()});
  }
  return [primitive = dnnl::primitive(plan), stream, kept = std::move(buffers), arguments] {
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(primitive.get(), stream.get(), static_cast<int>(arguments.size()),
                               arguments.data()),
        "oneDNN failed");
  };
}

}  // namespace

extern "C" Call* blas_sgemm(const Product& product, void* library) {
  return make_call([&] {
    return
        [sgemm = function_in<decltype(cblas_sgemm)>(library, "cblas_sgemm"), p = Floats(product)] {
          sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, p.m, p.n, p.k, 1, p.a, p.k, p.b, p.n, 0,
                p.c, p.n);
        };
  });
}

extern "C" Call* mkl_packed_sgemm(const Product& product, void* mkl) {
  return make_call([&] {
    constexpr std::size_t page = 4096;
    const Floats p(product);
    const std::size_t bytes = function_in<decltype(cblas_sgemm_pack_get_size)>(
        mkl, "cblas_sgemm_pack_get_size")(CblasBMatrix, p.m, p.n, p.k);
    const std::shared_ptr<float> packed(
        static_cast<float*>(std::aligned_alloc(page, (bytes / page + 1) * page)), std::free);
    function_in<decltype(cblas_sgemm_pack)>(mkl, "cblas_sgemm_pack")(
        CblasRowMajor, CblasBMatrix, CblasNoTrans, p.m, p.n, p.k, 1, p.b, p.n, packed.get());
    return [compute = function_in<decltype(cblas_sgemm_compute)>(mkl, "cblas_sgemm_compute"), p,
            packed] {
      compute(CblasRowMajor, CblasNoTrans, CblasPacked, p.m, p.n, p.k, p.a, p.k, packed.get(), p.n,
              0, p.c, p.n);
    };
  });
}

extern "C" Call* onednn_sgemm(const Product& product) {
  return make_call([&] {
    return [p = Floats(product)] {
      dnnl::sgemm('N', 'N', p.m, p.n, p.k, 1, p.a, p.k, p.b, p.n, 0, p.c, p.n);
    };
  });
}

extern "C" Call* onednn_matmul(const Product& product) {
  return make_call([&] {
    const auto b_as = [&](Tag layout) {
      return described({product.k, product.n}, product.b_type, layout);
    };
    const dnnl::matmul::primitive_desc plan(
        engine(), described({product.m, product.k}, product.a_type, Tag::ab),
        b_as(product.is_packed != 0 ? Tag::any : Tag::ab),
        described({product.m, product.n}, product.c_type, Tag::ab), attributes_of(product, 1));
    return prepared(plan, product, b_as(Tag::ab));
  });
}

extern "C" Call* onednn_convolution(const Product& product, const Layer& layer) {
  return make_call([&] {
    const auto [side, channels, filter, stride, out_side] = layer;
    const memory::dims weights{product.n, channels, filter, filter};
    const memory::dims padding{filter / 2, filter / 2};
    const dnnl::convolution_forward::primitive_desc plan(
        engine(), dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_auto,
        described({1, channels, side, side}, product.a_type, Tag::nhwc),
        described(weights, product.b_type, Tag::any),
        described({1, product.n, out_side, out_side}, product.c_type, Tag::nhwc), {stride, stride},
        padding, padding, attributes_of(product, 0));
    return prepared(plan, product, described(weights, product.b_type, Tag::hwio));
  });
}

extern "C" const char* onednn_version() {
  const dnnl::version_t& version = *dnnl::version();
  static const std::string text = std::to_string(version.major) + '.' +
                                  std::to_string(version.minor) + '.' +
                                  std::to_string(version.patch);
  return text.c_str();
}
