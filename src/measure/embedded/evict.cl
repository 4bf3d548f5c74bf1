// Reads `count` 16-byte words of zeros. It is both OpenCL C and CUDA.
#ifdef __CUDACC__
extern "C" __global__ void evict(uint4* words, unsigned long count) {
  const unsigned long first = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned long items = gridDim.x * blockDim.x;
#else
__kernel void evict(__global uint4* words, unsigned long count) {
  const unsigned long first = get_global_id(0);
  const unsigned long items = get_global_size(0);
#endif
  unsigned seen = 0;
  for (unsigned long at = first; at < count; at += items) {
    const uint4 word = words[at];
    seen |= word.x | word.y | word.z | word.w;
  }
  if (seen != 0) words[0].x = seen;  // Never, but the compiler must keep the reads.
}
