// A burnish_epilogue: checked against the types, and put in the recipe's terms.
#pragma once

#include "gemm/api/operands.hpp"

namespace burnish::ops::gemm {

struct Epilogue {
  // `given` may be null. Mistakes are InputErrors that name the field.
  Epilogue(const burnish_epilogue* given, const Operands& operands);

  // Refuses one that would need another kernel.
  void require_same_kind(const Epilogue& former) const;

  bool reads_inputs = true;
  bool reads_c = false;
  bool has_bias = false;
  std::array<double, 9> scalars{};  // In the order of gemm.toml.
  std::vector<float> scales;        // One for each column, if C is requantised.
};

}  // namespace burnish::ops::gemm
