// A register-tiled convolution: each work-item keeps ROWS accumulators of LANES adjacent pixels,
// and each vector loaded from the image feeds every output row whose window holds it.

#if LANES == 1
#define Vector float
#define load(from) (*(from))
#define store(value, to) (*(to) = (value))
#else
#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define Vector JOIN(float, LANES)
#define load(from) JOIN(vload, LANES)(0, from)
#define store(value, to) JOIN(vstore, LANES)(value, 0, to)
#endif

__kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1))) void convolve(
    __global float* restrict out, __global const float* restrict image, __constant float* weights,
    long width, long height) {
  const long pitch = width + filter - 1;
  const long left = get_global_id(0) * LANES;
  const long top = get_global_id(1) * ROWS;

  if (left + LANES > width || top + ROWS > height) {  // A tile across the edge goes pixel by pixel.
    for (long y = top; y < min(top + ROWS, height); ++y) {
      for (long x = left; x < min(left + LANES, width); ++x) {
        float sum = 0;
#pragma unroll 1
        for (int tap = 0; tap < filter * filter; ++tap) {
          sum += image[(y + tap / filter) * pitch + x + tap % filter] * weights[tap];
        }
        out[y * width + x] = sum;
      }
    }
    return;
  }

  Vector sums[ROWS] = {0};
#pragma unroll 1
  for (int i = 0; i < filter; ++i) {
#pragma unroll
    for (int j = 0; j < ROWS + filter - 1; ++j) {
      const Vector pixels = load(image + (top + j) * pitch + left + i);
#pragma unroll
      for (int row = 0; row < ROWS; ++row) {
        if (j >= row && j - row < filter) {
          sums[row] += pixels * weights[(j - row) * filter + i];
        }
      }
    }
  }
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    store(sums[row], out + (top + row) * width + left);
  }
}
