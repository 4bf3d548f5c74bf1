// What every kernel is told. It is C++, CUDA and OpenCL C.
#ifndef GEMM_PROBLEM_H
#define GEMM_PROBLEM_H

// NOLINTNEXTLINE(performance-enum-size): OpenCL C cannot give it one.
enum { type_f32, type_bf16, type_i8, type_u8, type_i32 };

// In elements. In a matrix, one of `row` and `column` is 1.
typedef struct {
  long row, column, batch;
} Strides;

// A is m by taps * k, B is taps * k by n, and C is m by n. With a table of offsets, row i of A is
// the rows offsets[i][0] to offsets[i][taps - 1] of the buffer, end to end, and -1 is a row of
// zeros.
typedef struct {
  Strides a, b, c;
  int m, n, k, taps, batch;
  int a_type, b_type, c_type;
} Problem;

// The caller's at each launch. The reals serve f32 and bf16, and the integers serve int8.
typedef struct {
  float alpha, beta, low, high;
  int a_zero, b_zero, c_zero, least, greatest;
} Scalars;

#endif
