// An inclusive prefix sum by scan-then-add: scan each tile, scan the tiles' totals in one
// work-group, then add to each tile the total of those before it.
#define ITEMS (TILE / BLOCK)

__kernel void scan_tiles(__global int* restrict out, __global int* restrict totals,
                         __global const int* restrict values, long n) {
  __local int sums[BLOCK];
  const int lane = get_local_id(0);
  const long first = get_global_id(0) * ITEMS;
  int prefix[ITEMS];
  int own = 0;
  for (int item = 0; item < ITEMS; ++item) {
    if (first + item < n) own += values[first + item];
    prefix[item] = own;
  }
  sums[lane] = own;
  for (int distance = 1; distance < BLOCK; distance *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const int left = lane >= distance ? sums[lane - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[lane] += left;
  }
  const int before = sums[lane] - own;
  for (int item = 0; item < ITEMS; ++item) {
    if (first + item < n) out[first + item] = before + prefix[item];
  }
  if (lane == BLOCK - 1) totals[get_group_id(0)] = sums[lane];
}

// Replaces each total by the sum of those before it. Each work-item takes one stretch.
__kernel void scan_totals(__global int* totals, long tiles) {
  __local int sums[BLOCK];
  const int lane = get_local_id(0);
  const long share = (tiles + BLOCK - 1) / BLOCK;
  const long begin = lane * share;
  const long end = min(begin + share, tiles);
  int own = 0;
  for (long tile = begin; tile < end; ++tile) own += totals[tile];
  sums[lane] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  int running = 0;
  for (int other = 0; other < lane; ++other) running += sums[other];
  for (long tile = begin; tile < end; ++tile) {
    const int total = totals[tile];
    totals[tile] = running;
    running += total;
  }
}

__kernel void add_offsets(__global int* restrict out, __global const int* restrict offsets,
                          long n) {
  const long i = get_global_id(0);
  if (i < n) out[i] += offsets[i / TILE];
}
