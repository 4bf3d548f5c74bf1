// A product in the recipe's terms. A batch that its gaps cannot express takes a launch an item.
#pragma once

#include "gemm/api/epilogue.hpp"

namespace burnish::ops::gemm {

struct Launches {
  // Of a product that is not empty. What makes no difference keeps the recipe's default, so that a
  // measured shape is recognised however it is asked for.
  static Launches of(const Operands& operands, const Epilogue& epilogue);

  std::vector<burnish_dimension> dimensions{};
  std::int64_t count = 0;
};

}  // namespace burnish::ops::gemm
