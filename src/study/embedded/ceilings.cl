// A GPU's side of ceilings.toml. It is both OpenCL C and CUDA.
#ifdef __CUDACC__
#define KERNEL __global__
#define GLOBAL
#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)
#else
#define KERNEL __kernel
#define GLOBAL __global
#define ITEM get_global_id(0)
#endif

#if real_f64
#define Real double
#else
#define Real float
#endif

KERNEL void run(GLOBAL Real* out, GLOBAL const uint4* source, GLOBAL uint4* target,
                long array_bytes, long items, int rounds, float factor) {
#if task_arithmetic
  Real sums[chains];
#pragma unroll
  for (int chain = 0; chain < chains; ++chain) sums[chain] = ITEM + chain;
#pragma unroll 16
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int chain = 0; chain < chains; ++chain)
      sums[chain] = fma(sums[chain], (Real)factor, (Real)1);
  }
#pragma unroll
  for (int chain = 1; chain < chains; ++chain) sums[0] += sums[chain];
  out[ITEM] = sums[0];
#elif task_copy
  target[ITEM] = source[ITEM];
#else
  unsigned seen = 0;
#pragma unroll 4
  for (long at = ITEM; at < array_bytes / 16; at += items) {
    const uint4 word = source[at];
    seen ^= word.x ^ word.y ^ word.z ^ word.w;
  }
  out[ITEM] = seen;
#endif
}
