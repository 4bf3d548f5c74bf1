// The classic steps in optimising a convolution, one kernel for each.

// The first output of this work-group's tile, which is `tile_width` by BLOCK_Y. The grid has one
// axis, since a GPU may allow only 65,535 blocks along the others.
long2 tile_corner(long width, int tile_width) {
  const uint across = (width + tile_width - 1) / tile_width;
  const uint group = get_group_id(0);
  return (long2)((long)(group % across) * tile_width, (long)(group / across) * BLOCK_Y);
}

// 1. A work-item for each pixel, and everything in global memory.
__kernel void convolve_naive(__global float* restrict out, __global const float* restrict image,
                             __global const float* restrict weights, long width, long height,
                             int side) {
  const long2 corner = tile_corner(width, BLOCK_X);
  const long x = corner.x + get_local_id(0);
  const long y = corner.y + get_local_id(1);
  if (x >= width || y >= height) return;

  const long pitch = width + side - 1;
  __global const float* window = image + y * pitch + x;
  float sum = 0;
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; ++i) sum += window[j * pitch + i] * weights[j * side + i];
  }
  out[y * width + x] = sum;
}

// 2. The filter in constant memory, which suits a value that all work-items read at once.
__kernel void convolve_constant(__global float* restrict out, __global const float* restrict image,
                                __constant float* weights, long width, long height, int side) {
  const long2 corner = tile_corner(width, BLOCK_X);
  const long x = corner.x + get_local_id(0);
  const long y = corner.y + get_local_id(1);
  if (x >= width || y >= height) return;

  const long pitch = width + side - 1;
  __global const float* window = image + y * pitch + x;
  float sum = 0;
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; ++i) sum += window[j * pitch + i] * weights[j * side + i];
  }
  out[y * width + x] = sum;
}

#ifdef filter  // The rest are compiled for one size of filter.

// A filter too large for the 64 KiB of constant memory stays in global memory.
#if 4 * filter * filter < 65536
#define WEIGHTS __constant
#else
#define WEIGHTS __global const
#endif

// 3. The filter's size known to the compiler, and the inner loop unrolled.
__kernel void convolve_unrolled(__global float* restrict out, __global const float* restrict image,
                                WEIGHTS float* weights, long width, long height) {
  const long2 corner = tile_corner(width, BLOCK_X);
  const long x = corner.x + get_local_id(0);
  const long y = corner.y + get_local_id(1);
  if (x >= width || y >= height) return;

  const long pitch = width + filter - 1;
  __global const float* window = image + y * pitch + x;
  float sum = 0;
  for (int j = 0; j < filter; ++j) {
#pragma unroll
    for (int i = 0; i < filter; ++i) sum += window[j * pitch + i] * weights[j * filter + i];
  }
  out[y * width + x] = sum;
}

// 4. Four adjacent pixels for each work-item, as one vector.
__kernel void convolve_float4(__global float* restrict out, __global const float* restrict image,
                              WEIGHTS float* weights, long width, long height) {
  const long2 corner = tile_corner(width, 4 * BLOCK_X);
  const long x = corner.x + 4 * get_local_id(0);
  const long y = corner.y + get_local_id(1);
  if (x >= width || y >= height) return;

  const long pitch = width + filter - 1;
  __global const float* window = image + y * pitch + x;
  if (x + 4 <= width) {
    float4 sums = 0;
    for (int j = 0; j < filter; ++j) {
#pragma unroll
      for (int i = 0; i < filter; ++i) {
        sums += vload4(0, window + j * pitch + i) * weights[j * filter + i];
      }
    }
    vstore4(sums, 0, out + y * width + x);
    return;
  }
  for (int lane = 0; x + lane < width; ++lane) {  // The end of a row goes pixel by pixel.
    float sum = 0;
    for (int j = 0; j < filter; ++j) {
      for (int i = 0; i < filter; ++i)
        sum += window[j * pitch + i + lane] * weights[j * filter + i];
    }
    out[y * width + x + lane] = sum;
  }
}

// 5. As step 3, with the work-group's part of the image staged in local memory. A large filter is
// applied in square pieces, which bounds the memory needed.
#define PIECE (filter < 32 ? filter : 32)

__kernel void convolve_local(__global float* restrict out, __global const float* restrict image,
                             WEIGHTS float* weights, long width, long height) {
  __local float staged[BLOCK_Y + PIECE - 1][BLOCK_X + PIECE - 1];
  const long2 corner = tile_corner(width, BLOCK_X);
  const int tx = get_local_id(0);
  const int ty = get_local_id(1);
  const long pitch = width + filter - 1;

  float sum = 0;
  for (int top = 0; top < filter; top += PIECE) {
    for (int left = 0; left < filter; left += PIECE) {
      // Reads past the image's edge are clamped: they feed no output that is stored.
      for (int j = ty; j < BLOCK_Y + PIECE - 1; j += BLOCK_Y) {
        __global const float* row = image + min(corner.y + top + j, height + filter - 2) * pitch;
        for (int i = tx; i < BLOCK_X + PIECE - 1; i += BLOCK_X) {
          staged[j][i] = row[min(corner.x + left + i, pitch - 1)];
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int j = 0; j < PIECE && top + j < filter; ++j) {
#pragma unroll
        for (int i = 0; i < PIECE; ++i) {
          if (left + i < filter)
            sum += staged[ty + j][tx + i] * weights[(top + j) * filter + left + i];
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }

  const long x = corner.x + tx;
  const long y = corner.y + ty;
  if (x < width && y < height) out[y * width + x] = sum;
}

#endif
