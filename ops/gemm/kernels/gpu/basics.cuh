// Small things that every CUDA kernel here uses.
#pragma once

constexpr int min_of(int a, int b) { return a < b ? a : b; }
constexpr int max_of(int a, int b) { return a > b ? a : b; }

template <int Width>
struct alignas(4 * Width) Floats {
  float values[Width];
};

// For a value that a warp shares. Without the shuffle, it would be worked out again at each use.
inline unsigned in_register(unsigned value) { return __shfl_sync(~0U, value, 0); }

inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

inline float* dynamic_shared_memory() {
  extern __shared__ __align__(128) float memory[];
  return static_cast<float*>(__cvta_shared_to_generic(in_register(shared_address(memory))));
}

// For the first `Threads` threads of a block, which need not be all.
template <int Threads>
void synchronize() {
  asm volatile("bar.sync 0, %0;" ::"n"(Threads) : "memory");
}
