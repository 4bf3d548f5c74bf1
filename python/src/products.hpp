// From the arrays of a call of gemm or conv_nhwc to a prepared operator.
#pragma once

#include "operator_cache.hpp"
#include "prepared_product.hpp"

namespace burnish::python {

// A call's arguments. Those that it lacks are None.
struct ProductObjects {
  nb::handle a = Py_None;
  nb::handle b = Py_None;
  nb::handle bias = Py_None;
  nb::handle out = Py_None;
  nb::handle stream = Py_None;
};

// Arrays that nothing else can change. Each has been read once and for all.
class ConstantWeights {
 public:
  ConstantWeights(nb::object weights, nb::object bias, const std::string& name);

  const Array& weights() const { return weights_; }
  const Array* bias() const { return bias_owner_.is_none() ? nullptr : &bias_; }
  std::size_t bytes() const { return weights_.count() * type_bytes(weights_.type); }

  // Whether a matrix product of that kind may have a packed copy. Only so many do, and the rest
  // read these weights as they are. The answer never changes, so neither does a result.
  bool grants_copy(const ProductKey& key, const Array& a);

 private:
  nb::object weights_owner_;
  nb::object bias_owner_;
  Array weights_;
  Array bias_;
  std::vector<std::uint64_t> granted_;  // Keys' hashes.
};

class Products {
 public:
  explicit Products(CacheLimits limits) : cache_(limits) {}
  explicit Products(ConstantWeights constants);

  // Gives the output. With constant weights, the options must be the same in every call.
  nb::object run(const ProductObjects& objects, const ProductOptions& options);

  // Its name and its match.
  nb::object latest_pick() const;
  std::size_t owned_bytes() const { return cache_.owned_bytes(); }

 private:
  nb::object run_in_place(const ProductObjects& objects, const ProductOptions& options);
  nb::object run_on_copies(const ProductObjects& objects, const ProductOptions& options);

  std::optional<ConstantWeights> constants_;  // They outlast the operators, which wait for a GPU.
  OperatorCache<PreparedProduct> cache_;
};

}  // namespace burnish::python
