// Enough of OpenCL C for NVRTC to compile the kernels in this folder, under -default-device.
// __local becomes __shared__, so it may declare a kernel's arrays but may not qualify a pointer.
#pragma once

#define __kernel __global__
#define __global
#define __local __shared__
#define restrict __restrict__
#define CLK_LOCAL_MEM_FENCE 1
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif

using uchar = unsigned char;
using uint = unsigned int;
using ulong = unsigned long;

template <class Triple>
inline size_t along(Triple of, uint axis) {
  return axis == 0 ? of.x : axis == 1 ? of.y : of.z;
}
inline size_t get_local_id(uint axis) { return along(threadIdx, axis); }
inline size_t get_local_size(uint axis) { return along(blockDim, axis); }
inline size_t get_group_id(uint axis) { return along(blockIdx, axis); }
inline size_t get_num_groups(uint axis) { return along(gridDim, axis); }
inline size_t get_global_size(uint axis) { return get_num_groups(axis) * get_local_size(axis); }
inline size_t get_global_id(uint axis) {
  return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}

inline void barrier(int) { __syncthreads(); }
inline uint atomic_add(uint* to, uint value) { return atomicAdd(to, value); }
inline uint atomic_inc(uint* to) { return atomicAdd(to, 1U); }

// CUDA already overloads min, max, fmax and exp.
template <class T>
inline T clamp(T value, T low, T high) {
  return min(max(value, low), high);
}
