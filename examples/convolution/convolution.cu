// A register-tiled convolution. A block stages its part of the image in shared memory; each thread
// keeps ROWS x COLUMNS accumulators, and each row it reads feeds every output row that needs it.

__constant__ float weights[filter * filter];

constexpr int tile_width = BLOCK_X * COLUMNS;
constexpr int tile_height = BLOCK_Y * ROWS;
constexpr int staged_height = tile_height + filter - 1;
constexpr int staged_pitch = (tile_width + filter - 1 + 3) / 4 * 4;

// Adjacent floats that move in one instruction.
constexpr int lanes = COLUMNS % 4 == 0 ? 4 : COLUMNS % 2 == 0 ? 2 : 1;
struct alignas(lanes * sizeof(float)) Pack {
  float lane[lanes];
};

// Calls body(0) to body(Count - 1). `#pragma unroll` gives up on a loop as large as ours.
template <int Count, class Body>
__device__ __forceinline__ void unrolled(Body body) {
  if constexpr (Count > 0) {
    unrolled<Count - 1>(body);
    body.template operator()<Count - 1>();
  }
}

__global__ void __launch_bounds__(BLOCK_X* BLOCK_Y)
    convolve(float* __restrict__ out, const float* __restrict__ image, int width, int height) {
  extern __shared__ __align__(16) float staged[];
  const int pitch = width + filter - 1;
  const int tiles_across = (width + tile_width - 1) / tile_width;
  const int left = blockIdx.x % tiles_across * tile_width;
  const int top = blockIdx.x / tiles_across * tile_height;

  // Reads past the image's edge are clamped: they feed only outputs that are never stored.
#pragma unroll 8
  for (int at = threadIdx.y * BLOCK_X + threadIdx.x; at < staged_height * staged_pitch;
       at += BLOCK_X * BLOCK_Y) {
    const size_t y = min(top + at / staged_pitch, height + filter - 2);
    staged[at] = image[y * pitch + min(left + at % staged_pitch, pitch - 1)];
  }
  __syncthreads();

  constexpr int packs = (COLUMNS + filter - 1 + lanes - 1) / lanes;
  const float* window = staged + threadIdx.y * ROWS * staged_pitch + threadIdx.x * COLUMNS;
  float sums[ROWS][COLUMNS] = {};
  unrolled<ROWS + filter - 1>([&]<int j>() {
    Pack pixels[packs];
#pragma unroll
    for (int pack = 0; pack < packs; ++pack) {
      pixels[pack] = reinterpret_cast<const Pack*>(window + j * staged_pitch)[pack];
    }
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
      if (j < row || j - row >= filter) {
        continue;
      }
#pragma unroll
      for (int i = 0; i < filter; ++i) {
#pragma unroll
        for (int column = 0; column < COLUMNS; ++column) {
          const int at = column + i;
          sums[row][column] +=
              pixels[at / lanes].lane[at % lanes] * weights[(j - row) * filter + i];
        }
      }
    }
  });

#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    const int y = top + threadIdx.y * ROWS + row;
#pragma unroll
    for (int column = 0; column < COLUMNS; ++column) {
      const int x = left + threadIdx.x * COLUMNS + column;
      if (y < height && x < width) {
        out[static_cast<size_t>(y) * width + x] = sums[row][column];
      }
    }
  }
}
