// Each work-group writes the sum of its share of the values: a grid-stride loop, then a tree in
// local memory. BLOCK is a power of two.
__kernel void sum(__global float* restrict sums, __global const float* restrict values, long n) {
  __local float tree[BLOCK];
  const int lane = get_local_id(0);
  const long stride = get_global_size(0);

  float total = 0;
  for (long i = get_global_id(0); i < n; i += stride) total += values[i];
  tree[lane] = total;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int width = BLOCK / 2; width > 0; width /= 2) {
    if (lane < width) tree[lane] += tree[lane + width];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) sums[get_group_id(0)] = tree[0];
}
