// Hopper's warpgroup product: 64 by N sums in registers, from 64 by 16 bf16s in registers and 16 by
// N in shared memory. It runs beside the threads that start it.
#pragma once

#include "../basics.cuh"

// The operand in shared memory is two halves of K, each `Lines` lines of eight bf16s, not swizzled.
// Adding 1 to a descriptor moves it on by a line.
template <int Lines>
unsigned long descriptor_of(const uint4* operand) {
  constexpr unsigned long to_next_half = Lines;  // In units of 16 bytes.
  constexpr unsigned long to_next_eight_lines = 8;
  return (shared_address(operand) & 0x3ffff) >> 4 | to_next_half << 16 | to_next_eight_lines << 32;
}

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define FIRST_16 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define FIRST_32 FIRST_16 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define FIRST_48 FIRST_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
#define FIRST_64 FIRST_48 ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define WGMMA(n, outputs, inputs, ...)                                                           \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.bf16.bf16 {" outputs "}, " inputs \
               ", 1, 1, 0;"                                                                      \
               : __VA_ARGS__                                                                     \
               : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "l"(y), "n"(int{Adds}))

template <bool Adds, int Count>
void start_product(float (&sums)[Count], const unsigned (&x)[4], unsigned long y) {
  if constexpr (Count == 16) {
    WGMMA(32, FIRST_16, "{%16,%17,%18,%19}, %20, %21", SUMS_16(0));
  } else if constexpr (Count == 32) {
    WGMMA(64, FIRST_32, "{%32,%33,%34,%35}, %36, %37", SUMS_16(0), SUMS_16(16));
  } else {
    WGMMA(128, FIRST_64, "{%64,%65,%66,%67}, %68, %69", SUMS_16(0), SUMS_16(16), SUMS_16(32),
          SUMS_16(48));
  }
}

// Before products, once their registers have been written or read.
inline void open_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
inline void close_batch_of_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// For all but the last `Batches`, which must leave `sums` complete.
template <int Batches, int Count>
void wait_for_products(float (&sums)[Count]) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Batches) : "memory");
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum));  // Or they could be read before the wait.
}
