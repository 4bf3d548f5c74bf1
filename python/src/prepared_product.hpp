// What a prepared gemm and a prepared conv_nhwc have in common.
#pragma once

#include "output.hpp"
#include "product_options.hpp"

namespace burnish::python {

// The arrays of one call. The bias and the output may be null.
struct ProductArrays {
  const Array* a;
  const Array* b;
  const Array* bias;
  const Array* out;
};

// All of a call that decides the operator, but for the settings and the window.
class ProductKey {
 public:
  ProductKey(const ProductArrays& arrays, const EpilogueOptions& epilogue,
             const Placement& placement);

  std::uint64_t hash() const { return hash_; }
  std::span<const std::int64_t> words() const { return {words_.data(), count_}; }

 private:
  void add(std::int64_t word);

  std::array<std::int64_t, 4 * (2 * Array::max_rank + 1) + 4> words_;
  std::size_t count_ = 0;
  std::uint64_t hash_ = 0;
};

struct ProductCall {
  ProductArrays arrays;
  const ProductOptions& options;
  const ProductKey& key;
  Placement placement;
  const Stream& stream;
  bool are_weights_constant;  // Then the operator may keep them, packed.
};

// It needs the GIL.
class PreparedProduct {
 public:
  PreparedProduct(const PreparedProduct&) = delete;
  PreparedProduct& operator=(const PreparedProduct&) = delete;
  virtual ~PreparedProduct() = default;

  bool serves(const ProductKey& key, const ProductOptions& options) const;
  void follow(const EpilogueOptions& epilogue);
  void run(const ProductArrays& arrays, void* out);

  Output& output() { return output_; }
  virtual std::size_t owned_bytes() const = 0;
  virtual burnish_status describe(burnish_candidate& pick) const = 0;

 protected:
  // Checks the arrays' types, which it calls by those names.
  PreparedProduct(const ProductCall& call, const char* a_name, const char* b_name);

  // Checks the arrays against the result's shape. Each of its elements is a sum of `depth` terms.
  void settle_output(const ProductArrays& arrays, std::span<const std::int64_t> shape,
                     std::int64_t columns, std::int64_t depth);
  template <class Request>
  void fill_settings(Request& request, const burnish_epilogue& epilogue) const {
    request.epilogue = &epilogue;
    request.threads = options_.settings.threads;
    request.pin = options_.settings.pin.c_str();
    request.bundle = options_.settings.bundle.handle.get();
  }

  const ProductOptions& options() const { return options_; }
  const Placement& placement() const { return placement_; }
  ElementType out_type() const { return out_type_; }
  burnish_epilogue epilogue() const { return options_.epilogue.for_c(has_bias_); }

 private:
  virtual void set_epilogue(const burnish_epilogue& epilogue) = 0;
  // Perhaps without the GIL.
  virtual void launch(const void* a, const void* b, const void* bias, void* out) = 0;

  std::vector<std::int64_t> key_;
  ProductOptions options_;
  Placement placement_;
  Stream stream_;
  ElementType out_type_;
  Output output_;
  bool has_bias_;
  bool is_brief_ = false;
};

std::unique_ptr<PreparedProduct> prepare_gemm(const ProductCall& call);
std::unique_ptr<PreparedProduct> prepare_conv_nhwc(const ProductCall& call);

// Refuses a type that cannot be multiplied.
void check_factor_type(const Array& array, const std::string& name);

}  // namespace burnish::python
