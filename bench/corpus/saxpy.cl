// y += alpha * x. Each work-item updates ITEMS elements, BLOCK apart so that accesses coalesce;
// only the last work-group checks bounds.
__kernel void saxpy(__global float* restrict y, __global const float* restrict x, float alpha,
                    long n) {
  const long begin = get_group_id(0) * BLOCK * ITEMS;
  const long first = begin + get_local_id(0);
  if (begin + BLOCK * ITEMS <= n) {
#pragma unroll
    for (int item = 0; item < ITEMS; ++item) {
      const long at = first + item * BLOCK;
      y[at] += alpha * x[at];
    }
  } else {
    for (long i = first; i < n; i += BLOCK) y[i] += alpha * x[i];
  }
}
