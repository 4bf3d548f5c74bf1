#include "matmul_layout.hpp"

#include <ranges>

#include "items.hpp"

namespace burnish::python {
namespace {

// A vector is a row.
MatrixView matrix_of(const Array& array) {
  MatrixView view{.columns = array.shape[array.rank - 1],
                  .column_stride = array.strides[array.rank - 1]};
  if (array.rank == 1) return view;
  view.rows = array.shape[array.rank - 2];
  view.row_stride = array.strides[array.rank - 2];
  return view;
}

// The size and stride of an axis, counted from the last.
std::pair<std::int64_t, std::int64_t> axis_of(const Array& array, std::size_t from_last) {
  if (from_last >= array.rank) return {1, 0};
  const std::size_t axis = array.rank - 1 - from_last;
  return {array.shape[axis], array.shape[axis] > 1 ? array.strides[axis] : 0};
}

[[noreturn]] void refuse_shapes(const Array& a, const Array& b, const char* reason) {
  throw InputError(nb::str("'a' has the shape {} and 'b' has {}: {}")
                       .format(to_tuple(shape_of(a)), to_tuple(shape_of(b)), reason)
                       .c_str());
}

[[noreturn]] void refuse_strides(const std::string& name) {
  throw InputError("one of the last two strides of '" + name +
                   "' must be one element, its rows may not overlap, and no stride may be "
                   "negative: pass a contiguous array");
}

// Gives the pitch.
std::int64_t describe_matrix(const MatrixView& view, std::uint32_t& is_transposed) {
  is_transposed = view.is_row_major() ? 0 : 1;
  const MatrixView stored = view.is_row_major() ? view : view.transposed();
  return stored.rows > 1 ? stored.row_stride : stored.columns;
}

void check_matrix(const MatrixView& view, const char* name) {
  if (!view.is_row_major() && !view.transposed().is_row_major()) refuse_strides(name);
}

void require_distinct_elements(const Array& out) {
  std::vector<std::pair<std::int64_t, std::int64_t>> steps;
  for (std::size_t axis = 0; axis < out.rank; ++axis) {
    if (out.shape[axis] > 1) steps.emplace_back(out.strides[axis], out.shape[axis]);
  }
  std::ranges::sort(steps);
  std::int64_t extent = 1;
  for (const auto& [stride, size] : steps) {
    if (stride < extent) refuse_strides("out");
    extent += stride * (size - 1);
  }
}

std::vector<BatchAxis> merged(const std::vector<BatchAxis>& axes) {
  std::vector<BatchAxis> fewer;
  for (const BatchAxis& outer : std::views::reverse(axes)) {
    if (outer.count == 1) continue;
    BatchAxis* inner = fewer.empty() ? nullptr : &fewer.back();
    if (inner != nullptr && outer.a_stride == inner->count * inner->a_stride &&
        outer.b_stride == inner->count * inner->b_stride &&
        outer.c_stride == inner->count * inner->c_stride) {
      inner->count *= outer.count;
    } else {
      fewer.push_back(outer);
    }
  }
  return fewer;
}

// Takes out the axis that saves most launches. One of interleaved matrices saves none.
BatchAxis take_batch(std::vector<BatchAxis>& axes, const burnish_gemm_request& request) {
  if (axes.empty()) return {};
  const std::int64_t a_rows = request.transpose_a != 0 ? request.k : request.m;
  const std::int64_t b_rows = request.transpose_b != 0 ? request.n : request.k;
  const auto best = std::ranges::max_element(axes, {}, [&](const BatchAxis& axis) {
    const bool is_one_launch = axis.a_stride >= a_rows * request.a_pitch &&
                               axis.c_stride >= request.m * request.c_pitch &&
                               (axis.b_stride == 0 || axis.b_stride >= b_rows * request.b_pitch);
    return is_one_launch ? axis.count : 1;
  });
  const BatchAxis taken = *best;
  axes.erase(best);
  return taken;
}

}  // namespace

MatmulLayout::MatmulLayout(const Array& a, const Array& b)
    : has_rows_(a.rank > 1), has_columns_(b.rank > 1) {
  if (a.rank == 0 || b.rank == 0) refuse_shapes(a, b, "each needs an axis");
  a_ = matrix_of(a);
  b_ = has_columns_ ? matrix_of(b) : matrix_of(b).transposed();
  if (a_.columns != b_.rows) {
    refuse_shapes(a, b, "the rows of 'a' and the columns of 'b' differ in length");
  }
  for (std::size_t from_last = std::max(a.rank, b.rank); from_last-- > 2;) {
    const auto [a_count, a_stride] = axis_of(a, from_last);
    const auto [b_count, b_stride] = axis_of(b, from_last);
    if (a_count != b_count && a_count != 1 && b_count != 1) {
      refuse_shapes(a, b, "their leading axes do not broadcast");
    }
    shape_.push_back(a_count == 1 ? b_count : a_count);
    axes_.push_back({.count = shape_.back(), .a_stride = a_stride, .b_stride = b_stride});
  }
  if (has_rows_) shape_.push_back(a_.rows);
  if (has_columns_) shape_.push_back(b_.columns);
}

void MatmulLayout::place_output(const Array* out) {
  if (is_empty()) return;
  Array dense;
  if (out == nullptr) {
    double count = 1;
    for (const std::int64_t size : shape_) count *= static_cast<double>(size);
    if (count > 0x1p58) throw InputError("the result is more than memory can hold");
    for (const std::int64_t size : shape_) dense.add_axis(size);
    out = &dense;
  }
  require_distinct_elements(*out);
  c_ = {.rows = a_.rows,
        .columns = b_.columns,
        .row_stride = has_rows_ ? out->strides[axes_.size()] : 0,
        .column_stride = has_columns_ ? out->strides[out->rank - 1] : 0};
  check_matrix(c_, "out");
  if (depth() > 0) {
    check_matrix(a_, "a");
    check_matrix(b_, "b");
  }
  for (std::size_t at = 0; at < axes_.size(); ++at) {
    BatchAxis& axis = axes_[at];
    axis.c_stride = out->strides[at];
    if (depth() == 0) axis.a_stride = axis.b_stride = 0;
    if (axis.a_stride < 0 || axis.b_stride < 0) refuse_strides(axis.a_stride < 0 ? "a" : "b");
  }
}

void MatmulLayout::transpose() {
  a_ = std::exchange(b_, a_.transposed()).transposed();
  c_ = c_.transposed();
  for (BatchAxis& axis : axes_) std::swap(axis.a_stride, axis.b_stride);
}

std::vector<BatchAxis> MatmulLayout::describe(burnish_gemm_request& request) const {
  request.m = a_.rows;
  request.n = b_.columns;
  request.k = a_.columns;
  request.rank = 3;
  if (is_empty()) return {};
  request.a_pitch = describe_matrix(a_, request.transpose_a);
  request.b_pitch = describe_matrix(b_, request.transpose_b);
  request.c_pitch = c_.rows > 1 ? c_.row_stride : c_.columns;
  std::vector<BatchAxis> loops = merged(axes_);
  const BatchAxis batch = take_batch(loops, request);
  request.batch = batch.count;
  request.a_batch_stride = batch.a_stride;
  request.b_batch_stride = batch.b_stride;
  request.c_batch_stride = batch.c_stride;
  request.one_a = batch.a_stride == 0 ? 1 : 0;
  request.one_b = batch.b_stride == 0 ? 1 : 0;
  return loops;
}

}  // namespace burnish::python
