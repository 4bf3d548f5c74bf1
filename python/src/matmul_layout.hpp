// Arrays as numpy.matmul takes them, in the terms of a burnish_gemm_request.
#pragma once

#include <algorithm>

#include "operators.hpp"

namespace burnish::python {

// Of the last two axes.
struct MatrixView {
  MatrixView transposed() const {
    return {
        .rows = columns, .columns = rows, .row_stride = column_stride, .column_stride = row_stride};
  }
  bool is_row_major() const {
    return (columns == 1 || column_stride == 1) && (rows == 1 || row_stride >= columns);
  }

  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
};

// Leading axes that step evenly. Strides are in elements, and 0 where an array is broadcast.
struct BatchAxis {
  std::int64_t count = 1;
  std::int64_t a_stride = 0;
  std::int64_t b_stride = 0;
  std::int64_t c_stride = 0;
};

// Arrays that it cannot describe are InputErrors.
class MatmulLayout {
 public:
  MatmulLayout(const Array& a, const Array& b);

  const std::vector<std::int64_t>& shape() const { return shape_; }  // The result's.
  std::int64_t columns() const { return b_.columns; }
  std::int64_t depth() const { return a_.columns; }

  // Takes an output of that shape, or if it is null one with no gaps.
  void place_output(const Array* out);
  // Then only the transpose of the product can be written, which is that of B and A transposed.
  bool has_transposed_output() const { return !is_empty() && !c_.is_row_major(); }
  void transpose();

  // Fills in the sizes and strides. Gives the axes that are left to a loop around the operator.
  std::vector<BatchAxis> describe(burnish_gemm_request& request) const;

 private:
  bool is_empty() const { return std::ranges::count(shape_, 0) > 0; }

  MatrixView a_, b_, c_;
  bool has_rows_, has_columns_;  // A vector's other axis is not in the result.
  std::vector<BatchAxis> axes_;
  std::vector<std::int64_t> shape_;
};

}  // namespace burnish::python
