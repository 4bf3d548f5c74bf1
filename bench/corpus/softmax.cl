// A row-wise softmax. A work-group takes ROWS rows, with LANES work-items on each; trees in local
// memory find a row's maximum and then its sum. LANES is a power of two.
__kernel void softmax(__global float* restrict out, __global const float* restrict logits,
                      long rows, long columns) {
  __local float tree[ROWS][LANES];
  const int lane = get_local_id(0);
  const int slot = get_local_id(1);
  const long y = get_group_id(0) * ROWS + slot;
  const long start = y * columns;
  const long length = y < rows ? columns : 0;  // A spare row still has to reach the barriers.

  float peak = -INFINITY;
  for (long x = lane; x < length; x += LANES) peak = fmax(peak, logits[start + x]);
  tree[slot][lane] = peak;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int width = LANES / 2; width > 0; width /= 2) {
    if (lane < width) tree[slot][lane] = fmax(tree[slot][lane], tree[slot][lane + width]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  peak = tree[slot][0];
  barrier(CLK_LOCAL_MEM_FENCE);

  float total = 0;
  for (long x = lane; x < length; x += LANES) {
    const float weight = exp(logits[start + x] - peak);
    out[start + x] = weight;
    total += weight;
  }
  tree[slot][lane] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int width = LANES / 2; width > 0; width /= 2) {
    if (lane < width) tree[slot][lane] += tree[slot][lane + width];
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  const float scale = 1 / tree[slot][0];
  for (long x = lane; x < length; x += LANES) out[start + x] *= scale;
}
