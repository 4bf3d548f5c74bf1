// The operator behind gemm and conv_nhwc.
#pragma once

#include "common/supplier.hpp"
#include "gemm/api/launches.hpp"

namespace burnish::ops::gemm {

class Product {
 public:
  // Of the request it reads the epilogue and the fields after that. It has no stages yet.
  Product(Operands operands, const burnish_gemm_request& request);

  void explain(burnish_visitor visitor, void* user) const;
  void prepare(Weights weights, bool will_set_weights);

  // If one of these refuses, nothing has changed.
  void set_weights(Weights weights);
  void set_epilogue(const burnish_epilogue* given);
  void set_queue(void* queue) { supplier_.set_queue(queue, stages_); }

  void run(const void* a, const void* b, const void* bias, void* c);

  // Null if the output is empty.
  const burnish_stage* stage() const { return stages_.empty() ? nullptr : stages_[0].get(); }
  std::size_t owned_bytes() const;

 private:
  // A buffer that a run may be given.
  struct Buffer {
    const char* name = nullptr;
    std::int64_t bytes = 0;  // 0 if it is not used.
    std::int64_t step = 0;   // In bytes, from one launch to the next.
  };

  burnish_request request() const;
  burnish_fixed weights_of_stage(Weights weights, std::size_t index) const;
  void check_input(const Buffer& input, const void* data, const void* c) const;

  Operands operands_;
  Epilogue epilogue_;
  Supplier supplier_;
  Launches launches_;
  Buffer a_, b_, bias_, c_;
  bool will_set_weights_ = false;
  std::vector<OwnedStage> stages_;  // One, unless each launch has weights of its own.
};

}  // namespace burnish::ops::gemm
