// A block stages DEPTH-deep slices of a and b in shared memory, fetching the next while it works on
// this one. With SPLITS > 1, blocks share out k, which fills the GPU when c is small.

constexpr int threads = THREADS_X * THREADS_Y;
constexpr int tile_height = THREADS_Y * ROWS;
constexpr int tile_width = THREADS_X * COLUMNS;
constexpr int a_loads = (tile_height * DEPTH + threads - 1) / threads;
constexpr int b_loads = (tile_width * DEPTH + threads - 1) / threads;

__global__ void __launch_bounds__(threads)
    multiply(float* __restrict__ c, float* __restrict__ partial, const float* __restrict__ a,
             const float* __restrict__ b, float alpha, int m, int n, int k) {
  __shared__ __align__(16) float a_slice[DEPTH][tile_height + 4];
  __shared__ __align__(16) float b_slice[DEPTH][tile_width];
  const int thread = threadIdx.y * THREADS_X + threadIdx.x;
  const int tiles_across = (n + tile_width - 1) / tile_width;
  const int top = blockIdx.x / tiles_across * tile_height;
  const int left = blockIdx.x % tiles_across * tile_width;
  const int share = (k + DEPTH * SPLITS - 1) / (DEPTH * SPLITS) * DEPTH;
  const int end = min(k, (blockIdx.y + 1) * share);

  float a_next[a_loads];
  float b_next[b_loads];
  const auto fetch = [&](int from) {
#pragma unroll
    for (int load = 0; load < a_loads; ++load) {
      const int at = load * threads + thread;
      const int row = top + at / DEPTH;
      const int depth = from + at % DEPTH;
      a_next[load] = row < m && depth < end ? a[static_cast<size_t>(row) * k + depth] : 0;
    }
#pragma unroll
    for (int load = 0; load < b_loads; ++load) {
      const int at = load * threads + thread;
      const int depth = from + at / tile_width;
      const int column = left + at % tile_width;
      b_next[load] = column < n && depth < end ? b[static_cast<size_t>(depth) * n + column] : 0;
    }
  };

  float sums[ROWS][COLUMNS] = {};
  fetch(blockIdx.y * share);
  for (int from = blockIdx.y * share; from < end; from += DEPTH) {
    __syncthreads();
#pragma unroll
    for (int load = 0; load < a_loads; ++load) {
      const int at = load * threads + thread;
      if (at < tile_height * DEPTH) a_slice[at % DEPTH][at / DEPTH] = a_next[load];
    }
#pragma unroll
    for (int load = 0; load < b_loads; ++load) {
      const int at = load * threads + thread;
      if (at < tile_width * DEPTH) b_slice[at / tile_width][at % tile_width] = b_next[load];
    }
    __syncthreads();
    fetch(from + DEPTH);
#pragma unroll 8
    for (int depth = 0; depth < DEPTH; ++depth) {
#pragma unroll
      for (int row = 0; row < ROWS; ++row) {
#pragma unroll
        for (int column = 0; column < COLUMNS; ++column) {
          sums[row][column] += a_slice[depth][threadIdx.y * ROWS + row] *
                               b_slice[depth][threadIdx.x * COLUMNS + column];
        }
      }
    }
  }

  float* out = SPLITS > 1 ? partial + static_cast<size_t>(blockIdx.y) * m * n : c;
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
#pragma unroll
    for (int column = 0; column < COLUMNS; ++column) {
      const int y = top + threadIdx.y * ROWS + row;
      const int x = left + threadIdx.x * COLUMNS + column;
      if (y < m && x < n) out[static_cast<size_t>(y) * n + x] = alpha * sums[row][column];
    }
  }
}

__global__ void merge(float* __restrict__ c, const float* __restrict__ partial, size_t count) {
  const size_t at = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (at >= count) return;
  float sum = 0;
#pragma unroll
  for (int split = 0; split < SPLITS; ++split) sum += partial[split * count + at];
  c[at] = sum;
}
