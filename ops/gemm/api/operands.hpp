// A product's matrices, checked: what gemm and conv_nhwc each make of their requests.
#pragma once

#include <vector>

#include "common/fields.hpp"

namespace burnish::ops::gemm {

constexpr std::int64_t longest_side = 2'000'000'000;  // As in gemm.toml.

// What the caller calls a matrix: its buffer, and its fields.
struct Names {
  const char* buffer;
  const char* type;
  const char* pitch;
  const char* batch_stride;
};

// As it is stored. Sizes and strides are in elements.
struct Matrix {
  Matrix(const Names& called, const burnish_type& field)
      : names(&called), type(known(field, called.type)) {}

  void set_sides(std::int64_t height, std::int64_t width, bool is_stored_transposed = false);
  // Takes the request's strides, of which 0 is the default. Nothing may be empty.
  void lay_out(std::int64_t given_pitch, std::int64_t count, std::int64_t given_stride);

  std::int64_t dense_stride() const { return rows * pitch; }
  // From the first element to the last, of so many matrices.
  std::int64_t bytes(std::int64_t count) const {
    return rows == 0 ? 0 : ((count - 1) * stride + (rows - 1) * pitch + columns) * bytes_of(type);
  }

  const Names* names;
  burnish_type type;
  bool is_transposed = false;
  std::int64_t rows = 0;  // 0 if it is never touched.
  std::int64_t columns = 0;
  std::int64_t pitch = 0;
  std::int64_t stride = 0;  // To the next of the batch. 0 if one serves it all.
};

struct Operands {
  // Refuses types that the recipe cannot multiply.
  Operands(const Matrix& left, const Matrix& right, const Matrix& out);

  bool is_empty() const { return m == 0 || n == 0 || batch == 0; }
  bool is_integer() const { return c.type != BURNISH_F32; }
  bool is_requantised() const { return c.type == BURNISH_I8 || c.type == BURNISH_U8; }

  // Refuses an output whose matrices overlap one another. They may be interleaved.
  void require_distinct_outputs() const;
  // Leaves C as it would be if A B were zero.
  void drop_inputs();

  Matrix a, b, c;
  std::int64_t m = 0, n = 0, k = 0, batch = 1;
  bool is_packed = false;
  // If there are any, row i of A is the rows offsets[i][0] to offsets[i][taps - 1] of `a`.
  std::int64_t taps = 1;
  std::vector<std::int32_t> offsets;
};

// Mistakes are InputErrors that name the field.
Operands operands_of(const burnish_gemm_request& request);

}  // namespace burnish::ops::gemm
