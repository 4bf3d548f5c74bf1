// out = alpha * x + y. The recipe's parameters are macros here.
__global__ void axpy(float* __restrict__ out, const float* __restrict__ x,
                     const float* __restrict__ y, float alpha, size_t n) {
  const size_t first = static_cast<size_t>(blockIdx.x) * BLOCK * ITEMS + threadIdx.x;
#pragma unroll
  for (int item = 0; item < ITEMS; ++item) {
    const size_t i = first + item * BLOCK;
    if (i < n) out[i] = alpha * x[i] + y[i];
  }
}
