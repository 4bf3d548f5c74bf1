#include "gemm/api/launches.hpp"

#include <utility>

namespace burnish::ops::gemm {
namespace {

// What one launch multiplies.
struct Part {
  Matrix a, b, c;
  std::int64_t m, batch;
};

// A vector with no gaps is stored as its transpose is.
void straighten(Matrix& matrix) {
  const bool is_dense_vector = matrix.rows == 1 || matrix.pitch == 1;
  if (!matrix.is_transposed || !is_dense_vector) return;
  std::swap(matrix.rows, matrix.columns);
  matrix.pitch = matrix.columns;
  matrix.is_transposed = false;
}

bool are_rows_evenly_spaced(const Matrix& matrix) {
  if (matrix.is_transposed) return false;
  if (matrix.rows != 1) return matrix.stride == matrix.dense_stride();
  // The stride would become the pitch, which a GPU's kernels need to be below 2^31.
  return matrix.stride >= matrix.columns && matrix.stride <= longest_side;
}

// With one B, a batch is often one taller product, in which a panel of B serves more rows.
void stack_batch(Part& part) {
  if (part.batch == 1 || part.b.stride != 0 || part.m * part.batch > longest_side ||
      !are_rows_evenly_spaced(part.a) || !are_rows_evenly_spaced(part.c)) {
    return;
  }
  for (Matrix* matrix : {&part.a, &part.c}) {
    if (matrix->rows == 1) matrix->pitch = matrix->stride;
    matrix->rows *= part.batch;
  }
  part.m *= std::exchange(part.batch, 1);
}

bool is_one_launch(const Part& part) {
  const auto follow = [](const Matrix& matrix) { return matrix.stride >= matrix.dense_stride(); };
  return follow(part.a) && follow(part.c) && (part.b.stride == 0 || follow(part.b));
}

std::int64_t batch_gap(const Matrix& matrix, std::int64_t batch) {
  return batch == 1 || matrix.stride == 0 ? 0 : matrix.stride - matrix.dense_stride();
}

const char* form_of(const Operands& operands) {
  if (!operands.offsets.empty()) return "indirect";
  return operands.is_packed && operands.k > 0 ? "packed" : "plain";
}

}  // namespace

Launches Launches::of(const Operands& operands, const Epilogue& epilogue) {
  const bool is_indirect = !operands.offsets.empty();
  Part part{
      .a = operands.a, .b = operands.b, .c = operands.c, .m = operands.m, .batch = operands.batch};
  straighten(part.a);
  straighten(part.b);
  if (!is_indirect) stack_batch(part);
  const std::int64_t count = is_one_launch(part) ? 1 : std::exchange(part.batch, 1);

  const auto& [a, b, c, m, batch] = part;
  const bool is_integer = operands.is_integer();
  return {.dimensions = {BURNISH_CHOICE("type", is_integer ? "int8" : type_names[a.type]),
                         BURNISH_CHOICE("form", form_of(operands)),
                         BURNISH_SIZE("transpose_a", a.is_transposed),
                         BURNISH_SIZE("transpose_b", b.is_transposed),
                         BURNISH_SIZE("one_b", batch > 1 && b.stride == 0 && operands.k > 0),
                         BURNISH_SIZE("biased", epilogue.has_bias),
                         BURNISH_SIZE("accumulate", epilogue.reads_c),
                         BURNISH_SIZE("unsigned_a", a.type != BURNISH_I8),
                         BURNISH_SIZE("unsigned_b", b.type == BURNISH_U8),
                         BURNISH_CHOICE("output",
                                        operands.is_requantised() ? type_names[c.type] : "wide"),
                         BURNISH_SIZE("m", m),
                         BURNISH_SIZE("n", operands.n),
                         BURNISH_SIZE("k", operands.k),
                         BURNISH_SIZE("batch", batch),
                         BURNISH_SIZE("taps", operands.taps),
                         BURNISH_SIZE("sources", is_indirect ? a.rows : m),
                         BURNISH_SIZE("a_gap", a.pitch - a.columns),
                         BURNISH_SIZE("b_gap", b.pitch - b.columns),
                         BURNISH_SIZE("c_gap", c.pitch - c.columns),
                         BURNISH_SIZE("a_batch_gap", batch_gap(a, batch)),
                         BURNISH_SIZE("b_batch_gap", batch_gap(b, batch)),
                         BURNISH_SIZE("c_batch_gap", batch_gap(c, batch))},
          .count = count};
}

}  // namespace burnish::ops::gemm
