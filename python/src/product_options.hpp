// The keywords of gemm and conv_nhwc. They are read here, and not in Python, since a call of a
// Python function takes longer than a small product.
#pragma once

#include <string_view>

#include "operators.hpp"

namespace burnish::python {

// What may change between the runs of one operator.
struct EpilogueOptions {
  bool operator==(const EpilogueOptions&) const = default;

  // It borrows from this.
  burnish_epilogue for_c(bool has_bias) const;

  float alpha = 1;
  float beta = 0;
  burnish_activation activation = BURNISH_ACTIVATION_NONE;
  double low = 0;
  double high = 0;
  std::int32_t a_zero = 0;
  std::int32_t b_zero = 0;
  std::int32_t out_zero = 0;
  std::optional<std::vector<float>> scales{};
};

// What an operator is prepared for.
struct ProductSettings {
  bool operator==(const ProductSettings&) const = default;

  std::optional<ElementType> out_type{};
  OperatorBundle bundle{};
  std::string pin{};
  std::int32_t threads = 0;
};

// A convolution's. Each pair is for the height and the width.
struct Window {
  bool operator==(const Window&) const = default;

  std::array<std::int64_t, 2> stride{};
  std::array<std::int64_t, 2> dilation{};
  std::array<std::int64_t, 4> padding{};  // Top, bottom, left and right.
  bool pads_to_same = false;
};

struct ProductOptions {
  // False if there is no such keyword. None stands for the default.
  bool set(std::string_view name, nb::handle value);

  EpilogueOptions epilogue{};
  ProductSettings settings{};
  std::optional<Window> window{};  // Without one, it is a matrix product.
};

}  // namespace burnish::python
