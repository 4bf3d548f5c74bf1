// The operator: a stage for the filter as it is, and one for its factors, each made when needed.
#pragma once

#include <span>

#include "common/supplier.hpp"
#include "conv2d/api/geometry.hpp"

namespace burnish::ops::conv2d {

class Convolution {
 public:
  // It has no weights yet.
  explicit Convolution(const burnish_conv2d_request& request);

  void explain(Weights weights, burnish_visitor visitor, void* user) const;
  // If it throws, the former ones still hold.
  void set_weights(Weights weights);
  void set_queue(void* queue);
  void run(const void* image, void* out);

  const burnish_stage* stage() const { return stages_[form_].get(); }  // Null if it is empty.
  bool is_separated() const { return form_ == separated; }

 private:
  enum Form : std::uint8_t { whole, separated };  // The recipe's choice `separable`.

  burnish_request request_for(Form form) const;
  std::vector<float> checked_factors(Weights weights) const;
  bool prefers_factors();
  void load(Form form, const burnish_fixed& weights);
  void launch(const void* image, void* out);

  Geometry geometry_;
  burnish_conv2d_request request_;  // Its pointers are not ours to follow.
  Supplier supplier_;
  std::array<std::vector<burnish_dimension>, 2> dimensions_;  // For each form.
  std::optional<bool> prefers_factors_;
  std::array<OwnedStage, 2> stages_;
  Form form_ = whole;
};

}  // namespace burnish::ops::conv2d
