// Raises a flag if anything in or around a buffer is not clearly as it should be. It is both
// OpenCL C and CUDA. WORD is the unsigned type of an element's size; TYPE_name gives its type.
#ifdef __CUDACC__
#define KERNEL extern "C" __global__
#define GLOBAL
#define FIRST_ITEM (blockIdx.x * static_cast<Count>(blockDim.x) + threadIdx.x)
#define ITEMS (gridDim.x * static_cast<Count>(blockDim.x))
#define as_float __uint_as_float
#define as_double __longlong_as_double
__device__ float half_value(unsigned short bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
#else
#define KERNEL __kernel
#define GLOBAL __global
#define FIRST_ITEM get_global_id(0)
#define ITEMS get_global_size(0)
float half_value(unsigned short bits) { return vload_half(0, (const half*)&bits); }
#endif

typedef unsigned long Count;

#ifdef TYPE_f64
#define REAL double
#else
#define REAL float
#endif

// Integers of 32 bits or more, which a float cannot hold, must be equal to pass here.
#if defined(TYPE_f64)
#define VALUE(bits) as_double(bits)
#elif defined(TYPE_f32)
#define VALUE(bits) as_float(bits)
#elif defined(TYPE_bf16)
#define VALUE(bits) as_float((unsigned)(bits) << 16)
#elif defined(TYPE_f16)
#define VALUE(bits) half_value(bits)
#elif defined(TYPE_i8)
#define VALUE(bits) (float)(signed char)(bits)
#elif defined(TYPE_i16)
#define VALUE(bits) (float)(short)(bits)
#elif defined(TYPE_u8) || defined(TYPE_u16)
#define VALUE(bits) (float)(bits)
#endif

// `whole` holds a band, `count` elements of data from `front` on, and another band. `want` is null
// for scratch, and `used` for a buffer with no gaps.
KERNEL void screen(GLOBAL const WORD* whole, GLOBAL const WORD* want,
                   GLOBAL const unsigned char* used, unsigned long front, unsigned long count,
                   unsigned long total, WORD guard, WORD gap, REAL absolute, REAL relative,
                   GLOBAL unsigned* flags, unsigned flag) {
  bool is_clean = true;
  for (Count at = FIRST_ITEM; at < total; at += ITEMS) {
    const Count offset = at - front;
    if (offset >= count) {
      is_clean &= whole[at] == guard;
    } else if (used && !used[offset]) {
      is_clean &= whole[at] == gap;
    } else if (want && whole[at] != want[offset]) {
#ifdef VALUE
      const REAL wanted = VALUE(want[offset]);
      is_clean &= fabs(VALUE(whole[at]) - wanted) < absolute + relative * fabs(wanted);
#else
      is_clean = false;
#endif
    }
  }
  if (!is_clean) flags[flag] = 1;
}
