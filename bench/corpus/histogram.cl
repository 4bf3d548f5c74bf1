// A histogram of bytes. A work-group counts the 256 levels with local atomics, in COPIES tables to
// spread the contention, and then adds its tables to the bins with global atomics.
#define LEVELS 256

__kernel void histogram(__global uint* restrict counts, __global const uchar* restrict pixels,
                        long n) {
  __local uint tables[COPIES][LEVELS];
  const int lane = get_local_id(0);
  for (int copy = 0; copy < COPIES; ++copy) {
    for (int level = lane; level < LEVELS; level += BLOCK) tables[copy][level] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const long begin = get_group_id(0) * BLOCK * ITEMS;
  const long end = min(begin + BLOCK * ITEMS, n);
  for (long i = begin + lane; i < end; i += BLOCK) atomic_inc(&tables[lane % COPIES][pixels[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (long level = lane; level < LEVELS; level += BLOCK) {
    uint count = 0;
    for (int copy = 0; copy < COPIES; ++copy) count += tables[copy][level];
    if (count > 0) atomic_add(&counts[level * bins / LEVELS], count);
  }
}
