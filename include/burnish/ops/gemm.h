/* The matrix product. Include <burnish/ops.h>. */
#ifndef BURNISH_OPS_GEMM_H
#define BURNISH_OPS_GEMM_H

#include "burnish/ops/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* C = A B, and then the epilogue. A is m by k, B is k by n, and C is m by n. All are row-major. */
typedef struct burnish_gemm burnish_gemm;

typedef struct burnish_gemm_request {
  size_t struct_size;

  int64_t m, n, k; /* Any may be 0. With k = 0, A and B are never read. */
  /* 2, the default: one product, and `batch` must be left out. 3: `batch` of them, or none. */
  int64_t rank;
  int64_t batch;
  /* In elements, from one row as it is stored, or one matrix, to the next. 0: with no gap. */
  int64_t a_pitch, b_pitch, c_pitch;
  int64_t a_batch_stride, b_batch_stride, c_batch_stride;
  uint32_t transpose_a, transpose_b; /* If not zero, A is stored k by m, or B n by k. */
  uint32_t one_a, one_b;             /* If not zero, one serves the whole batch. */
  burnish_type a_type, b_type, c_type;

  /* If `weights` is not null it is B, which is packed now. The operator owns that copy. */
  uint32_t weights_are_on_device; /* As in burnish_gemm_set_weights. */
  const void* weights;
  /* If not zero, it keeps room for burnish_gemm_set_weights. It needs `weights` all the same. */
  uint64_t will_set_weights;

  const burnish_epilogue* epilogue; /* Null: as if all its fields were left out. */

  /* These are as in burnish_request. */
  burnish_backend backend;
  int32_t device;
  int64_t threads;
  void* context;
  void* queue;
  const char* pin;
  int64_t launches; /* How many runs will share one set of weights. */

  /* Yours, preferred to the built-in one. It must stay open as long as the operator is in use. */
  burnish_bundle* bundle;
} burnish_gemm_request;

/* As burnish_explain, burnish_prepare and burnish_release. */
burnish_status burnish_gemm_explain(const burnish_gemm_request* request, burnish_visitor visitor,
                                    void* user, burnish_error* error);
burnish_status burnish_gemm_prepare(const burnish_gemm_request* request, burnish_gemm** op,
                                    burnish_error* error);
void burnish_gemm_release(burnish_gemm* op);

/* What it runs. With an empty output, there is none: BURNISH_NO_ENTRY. */
burnish_status burnish_gemm_pick(const burnish_gemm* op, burnish_candidate* pick,
                                 burnish_error* error);
/* Its scratch memory and its weights, on the device. */
size_t burnish_gemm_owned_bytes(const burnish_gemm* op);

/* Packs another B for later runs, as burnish_set_fixed does. It is the host's, unless
 * `are_on_device` is not zero. That may be BURNISH_LENT. */
burnish_status burnish_gemm_set_weights(burnish_gemm* op, const void* weights, int are_on_device,
                                        burnish_error* error);
/* For later runs. `has_bias` must stay as it was, and so must whether alpha or beta is 0. */
burnish_status burnish_gemm_set_epilogue(burnish_gemm* op, const burnish_epilogue* epilogue,
                                         burnish_error* error);
/* As burnish_set_queue. */
burnish_status burnish_gemm_set_queue(burnish_gemm* op, void* queue, burnish_error* error);

/* Runs it on the CPU, or enqueues it. Each buffer is an address, a CUdeviceptr or a cl_mem, aligned
 * to its elements, and `c` may not overlap another. `b` is null if the operator has weights, and
 * `bias` unless it has a bias. With an empty output it does nothing. */
burnish_status burnish_gemm_run(burnish_gemm* op, const void* a, const void* b, const void* bias,
                                void* c, burnish_error* error);

#ifdef __cplusplus
}
#endif

#endif
