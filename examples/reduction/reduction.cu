// Each block writes the sum of its share of the values, with `Loads` of them in flight a thread.
__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

template <int Loads>
__global__ void sum(float* __restrict__ sums, const float* __restrict__ values, size_t n) {
  const size_t threads = static_cast<size_t>(gridDim.x) * BLOCK;
  float total = 0;
  for (size_t first = blockIdx.x * BLOCK + threadIdx.x; first < n; first += Loads * threads) {
    float loaded[Loads];
#pragma unroll
    for (int k = 0; k < Loads; ++k)
      loaded[k] = first + k * threads < n ? values[first + k * threads] : 0;
#pragma unroll
    for (int k = 0; k < Loads; ++k) total += loaded[k];
  }

  __shared__ float by_warp[BLOCK / 32];
  total = warp_sum(total);
  if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32] = total;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  total = warp_sum(threadIdx.x < BLOCK / 32 ? by_warp[threadIdx.x] : 0);
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
}
