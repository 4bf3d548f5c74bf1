#include "gemm/api/operands.hpp"

namespace burnish::ops::gemm {
namespace {

constexpr Names a_names{
    .buffer = "a", .type = "a_type", .pitch = "a_pitch", .batch_stride = "a_batch_stride"};
constexpr Names b_names{
    .buffer = "b", .type = "b_type", .pitch = "b_pitch", .batch_stride = "b_batch_stride"};
constexpr Names c_names{
    .buffer = "c", .type = "c_type", .pitch = "c_pitch", .batch_stride = "c_batch_stride"};

bool is_byte(burnish_type type) { return bytes_of(type) == 1; }

[[noreturn]] void refuse_type(const Matrix& matrix, const char* wanted, const Matrix& a) {
  throw InputError(formatted("{} is {}, and must be {} since {} is {}", matrix.names->type,
                             type_names[matrix.type], wanted, a.names->type, type_names[a.type]));
}

}  // namespace

void Matrix::set_sides(std::int64_t height, std::int64_t width, bool is_stored_transposed) {
  is_transposed = is_stored_transposed;
  rows = is_transposed ? width : height;
  columns = is_transposed ? height : width;
}

void Matrix::lay_out(std::int64_t given_pitch, std::int64_t count, std::int64_t given_stride) {
  Step down(names->pitch, rows, given_pitch);
  down.default_to(columns);
  down.around(columns, "a row");
  Step across(names->batch_stride, count, given_stride);
  across.default_to(rows * down.stride);
  pitch = rows > 1 ? down.stride : columns;
  stride = count > 1 ? across.stride : 0;
}

Operands::Operands(const Matrix& left, const Matrix& right, const Matrix& out)
    : a(left), b(right), c(out) {
  if (a.type == BURNISH_I32) {
    throw InputError(formatted("{} is i32, and must be f32, bf16, i8 or u8", a.names->type));
  }
  if (is_byte(a.type)) {
    if (!is_byte(b.type)) refuse_type(b, "i8 or u8", a);
    if (!is_byte(c.type) && c.type != BURNISH_I32) refuse_type(c, "i32, i8 or u8", a);
  } else {
    if (b.type != a.type) refuse_type(b, type_names[a.type], a);
    if (c.type != BURNISH_F32) refuse_type(c, "f32", a);
  }
}

void Operands::require_distinct_outputs() const {
  if (batch == 1) return;
  const Step down(c.names->pitch, c.rows, c.pitch);
  const Step across(c.names->batch_stride, batch, c.stride);
  if (c.rows > 1 && c.stride < c.pitch) {
    down.around(across.around(c.columns, "a row"), "the batch's interleaved rows");
  } else {
    across.around(down.around(c.columns, "a row"), "an output");
  }
}

void Operands::drop_inputs() {
  a = Matrix(*a.names, a.type);
  b = Matrix(*b.names, b.type);
  k = 0;
  taps = 1;
  offsets.clear();
}

Operands operands_of(const burnish_gemm_request& request) {
  Operands operands({a_names, request.a_type}, {b_names, request.b_type},
                    {c_names, request.c_type});
  require_within("m", request.m, 0, longest_side);
  require_within("n", request.n, 0, longest_side);
  require_within("k", request.k, 0, longest_side);
  if (request.rank != 0) require_within("rank", request.rank, 2, 3);
  operands.m = request.m;
  operands.n = request.n;
  operands.k = request.k;
  operands.batch = optional_size("batch", request.batch, request.rank == 3, longest_side);
  operands.is_packed = request.weights != nullptr || request.will_set_weights != 0;
  if (operands.is_empty()) return operands;

  operands.c.set_sides(request.m, request.n);
  operands.c.lay_out(request.c_pitch, operands.batch, request.c_batch_stride);
  operands.require_distinct_outputs();
  if (request.k == 0) return operands;
  operands.a.set_sides(request.m, request.k, request.transpose_a != 0);
  operands.b.set_sides(request.k, request.n, request.transpose_b != 0);
  operands.a.lay_out(request.a_pitch, request.one_a != 0 ? 1 : operands.batch,
                     request.a_batch_stride);
  operands.b.lay_out(request.b_pitch, request.one_b != 0 ? 1 : operands.batch,
                     request.b_batch_stride);
  return operands;
}

}  // namespace burnish::ops::gemm
