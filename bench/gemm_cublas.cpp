// cuBLAS and cuBLASLt in f32, on the null stream. They are column-major, so they find C' = B' A'.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <vector>

#include "gemm_calls.hpp"

namespace {

constexpr float one = 1;
constexpr float zero = 0;

void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusName(status));
}

template <class Object, class... Parameters, class... Arguments>
Object* created(cublasStatus_t (*create)(Object**, Parameters...), Arguments... arguments) {
  Object* object = nullptr;
  require(create(&object, arguments...));
  return object;
}

std::shared_ptr<cublasLtMatrixLayoutOpaque_t> layout(std::int64_t rows, std::int64_t columns) {
  return {created(cublasLtMatrixLayoutCreate, CUDA_R_32F, rows, columns, rows),
          cublasLtMatrixLayoutDestroy};
}

struct LtProduct {
  explicit LtProduct(const Product& product)
      : a(layout(product.k, product.m)),
        b(layout(product.n, product.k)),
        c(layout(product.n, product.m)) {}

  static cublasLtHandle_t handle() {
    static auto* const shared = created(cublasLtCreate);
    return shared;
  }

  // The best first.
  std::vector<cublasLtMatmulHeuristicResult_t> heuristics(std::uint64_t workspace_bytes) const {
    constexpr int most = 8;
    const std::shared_ptr<cublasLtMatmulPreferenceOpaque_t> preference(
        created(cublasLtMatmulPreferenceCreate), cublasLtMatmulPreferenceDestroy);
    require(cublasLtMatmulPreferenceSetAttribute(preference.get(),
                                                 CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                 &workspace_bytes, sizeof workspace_bytes));
    std::vector<cublasLtMatmulHeuristicResult_t> found(most);
    int count = 0;
    require(cublasLtMatmulAlgoGetHeuristic(handle(), operation.get(), b.get(), a.get(), c.get(),
                                           c.get(), preference.get(), most, found.data(), &count));
    found.resize(count);
    return found;
  }

  // This type of computation never uses TF32.
  std::shared_ptr<cublasLtMatmulDescOpaque_t> operation{
      created(cublasLtMatmulDescCreate, CUBLAS_COMPUTE_32F, CUDA_R_32F), cublasLtMatmulDescDestroy};
  std::shared_ptr<cublasLtMatrixLayoutOpaque_t> a, b, c;
};

}  // namespace

extern "C" Call* cublas_sgemm(const Product& product, const Workspace& workspace) {
  return make_call([&] {
    static auto* const handle = created(cublasCreate);
    require(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));  // Never TF32.
    require(cublasSetWorkspace(handle, workspace.data, workspace.bytes));
    return [product, m = static_cast<int>(product.m), n = static_cast<int>(product.n),
            k = static_cast<int>(product.k)] {
      require(cublasSgemm(
          handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, static_cast<const float*>(product.b), n,
          static_cast<const float*>(product.a), k, &zero, static_cast<float*>(product.c), n));
    };
  });
}

extern "C" int count_lt_heuristics(const Product& product, const Workspace& workspace) try {
  return static_cast<int>(LtProduct(product).heuristics(workspace.bytes).size());
} catch (const std::exception&) {
  return 0;
}

extern "C" Call* cublas_lt(const Product& product, const Workspace& workspace, int rank) {
  return make_call([&] {
    const LtProduct lt(product);
    const cublasLtMatmulHeuristicResult_t heuristic = lt.heuristics(workspace.bytes).at(rank);
    require(heuristic.state);
    return [=] {
      require(cublasLtMatmul(LtProduct::handle(), lt.operation.get(), &one, product.b, lt.b.get(),
                             product.a, lt.a.get(), &zero, product.c, lt.c.get(), product.c,
                             lt.c.get(), &heuristic.algo, workspace.data, workspace.bytes,
                             nullptr));
    };
  });
}

extern "C" int cublas_version() { return static_cast<int>(cublasLtGetVersion()); }
