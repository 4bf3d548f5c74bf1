// Each work-group writes the sum of its share of the values.
__kernel void sum(__global float* sums, __global const float* values, ulong n,
                  __local float* tree) {
  const ulong items = get_global_size(0);
  const ulong item = get_global_id(0);
  float total = 0;
#if CONTIGUOUS  // A stretch for each work-item suits a CPU; interleaving suits a GPU.
  for (ulong i = n * item / items; i < n * (item + 1) / items; ++i) total += values[i];
#else
  for (ulong i = item; i < n; i += items) total += values[i];
#endif

  const int lane = get_local_id(0);
  tree[lane] = total;
  for (int width = BLOCK / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < width) tree[lane] += tree[lane + width];
  }
  if (lane == 0) sums[get_group_id(0)] = tree[0];
}
