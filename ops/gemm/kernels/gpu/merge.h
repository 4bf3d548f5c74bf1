// The second launch, if K is in parts. It is CUDA and OpenCL C.
#include "division.h"

#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define SHARED __local
#define THREAD get_local_id(0)
#define BLOCK(axis, name) get_group_id(axis)
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define KERNEL __global__
#define SHARED __shared__
#define THREAD threadIdx.x
#define BLOCK(axis, name) blockIdx.name
#define BARRIER() __syncthreads()
#endif

// A block of 128 threads takes 32 elements of one matrix.
KERNEL void merge(Division d, GLOBAL float* c, GLOBAL float* c_added, GLOBAL const float* bias,
                  GLOBAL float* partials, Scalars with, unsigned parts) {
  enum { width = 32, slices = 4, together = 16 };
  SHARED float sums[slices * width];
  const Output output = {c, c_added, bias, partials, with};
  const unsigned item = BLOCK(1, y);
  const unsigned elements = d.x.lines * d.y.lines;
  const unsigned at = BLOCK(0, x) * width + THREAD % width;
  float sum = 0;
  for (unsigned first = THREAD / width; first < parts && at < elements;
       first += together * slices) {
    float terms[together];
#pragma unroll
    for (int term = 0; term < together; ++term) {
      terms[term] = partial_of(output, d, item, min(first + term * slices, parts - 1), parts)[at];
    }
#pragma unroll
    for (int term = 0; term < together; ++term)
      sum += first + term * slices < parts ? terms[term] : 0;
  }
  sums[THREAD] = sum;
  BARRIER();
  if (THREAD >= width || at >= elements) return;
  for (int slice = 1; slice < slices; ++slice) sum += sums[slice * width + THREAD];
  const unsigned column = at % columns_of(d);
  set_element(output, matrix_of(output, d, item) + product(at / columns_of(d), d.c_pitch) + column,
              sum, bias_at(output, column));
}
