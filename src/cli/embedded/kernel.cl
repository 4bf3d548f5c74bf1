// out = alpha * x + y. The recipe's parameters are macros here.
__kernel void axpy(__global float* restrict out, __global const float* restrict x,
                   __global const float* restrict y, float alpha, ulong n) {
  const ulong first = get_group_id(0) * BLOCK * ITEMS + get_local_id(0);
#pragma unroll
  for (int item = 0; item < ITEMS; ++item) {
    const ulong i = first + item * BLOCK;
    if (i < n) out[i] = alpha * x[i] + y[i];
  }
}
