// The few words in which CUDA and OpenCL C differ.
#ifndef CONV2D_DIALECT_H
#define CONV2D_DIALECT_H

#ifdef __OPENCL_VERSION__
#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1)))
#define SHARED __local __attribute__((aligned(16)))
#define IN_SHARED __local
#define THREAD ((int)get_local_id(0))
#define BLOCK ((unsigned)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define FOLDED static inline __attribute__((always_inline))
#define SATURATED(value) convert_uchar_sat_rte(fmax(value, 0.0f))
#else
#define KERNEL(threads) __global__ __launch_bounds__(threads, 65536 / REGISTERS / (threads))
#define SHARED __shared__ __align__(16)
#define IN_SHARED
#define THREAD ((int)threadIdx.x)
#define BLOCK blockIdx.x
#define BARRIER() __syncthreads()
#define FOLDED static __forceinline__  // So that constant arguments unroll its loops.
#define SATURATED(value) ((unsigned char)min(__float2uint_rn(value), 255U))
#endif

// Where a float can go from the image to shared memory without passing through a register.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define HAS_ASYNC_COPY 1
#define COPY_ASYNC(to, offset, from, condition)                                                    \
  asm volatile(                                                                                    \
      "{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.ca.shared.global [%0], [%1], 4; }" ::"r"( \
          static_cast<unsigned>(__cvta_generic_to_shared(to)) + (offset)),                         \
      "l"(from), "r"(condition))
#define FINISH_COPIES() asm volatile("cp.async.wait_all;" ::: "memory")
#else
#define HAS_ASYNC_COPY 0
#define COPY_ASYNC(to, offset, from, condition)
#define FINISH_COPIES()
#endif

#endif
