/* What the operators share. Include <burnish/ops.h>. */
#ifndef BURNISH_OPS_TYPES_H
#define BURNISH_OPS_TYPES_H

#include "burnish/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum burnish_type {
  BURNISH_F32 = 0,
  BURNISH_U8 = 1,
  BURNISH_I8 = 2,
  BURNISH_I32 = 3,
  BURNISH_BF16 = 4
} burnish_type;

typedef enum burnish_activation {
  BURNISH_ACTIVATION_NONE = 0,
  BURNISH_ACTIVATION_RELU = 1, /* At least 0; in a requantised output, at least c_zero. */
  BURNISH_ACTIVATION_CLAMP = 2 /* `low` to `high`. */
} burnish_activation;

/* How a product of A and B becomes the output C. The types decide which formula holds:
 *
 *   A and B               C
 *   f32, or bf16          f32       activation(alpha * A B + beta * C + bias)
 *   each i8 or u8         i32       activation(sum + beta * C)
 *   each i8 or u8         i8 or u8  activation(round(sum * scale) + c_zero), saturated
 *
 * where sum = (A - a_zero) (B - b_zero) + bias, in i32, which wraps. `round` takes the exact
 * product to the nearest integer, ties to even. A field that the formula lacks must be left out.
 */
typedef struct burnish_epilogue {
  size_t struct_size;

  const float* alpha; /* Null: 1. If it points to 0, A and B are never read. */
  float beta;         /* If 0, C is never read. For i32 it is 0 or 1. */
  uint32_t has_bias;  /* Each run then takes one for each column of C: f32, or i32 for integers. */

  double low, high; /* Values of C as it is stored. Either may be infinite. */
  burnish_activation activation;

  int32_t a_zero, b_zero, c_zero; /* Each within its type. */
  /* On the host, positive and finite. They are copied. Each is A's scale times B's, over C's. */
  const float* scales;
  int64_t scale_count; /* 1, or one for each column of C. */
} burnish_epilogue;

#ifdef __cplusplus
}
#endif

#endif
