/* One filter over the planes of an image. Include <burnish/ops.h>. */
#ifndef BURNISH_OPS_CONV2D_H
#define BURNISH_OPS_CONV2D_H

#include "burnish/ops/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What lies beyond the image abc. Any but the first gives an output of the image's size. */
typedef enum burnish_border {
  BURNISH_BORDER_VALID = 0,      /* Nothing: only windows within the image give an output. */
  BURNISH_BORDER_CONSTANT = 1,   /* `fill` */
  BURNISH_BORDER_REPLICATE = 2,  /* aaa|abc|ccc */
  BURNISH_BORDER_REFLECT = 3,    /* cba|abc|cba */
  BURNISH_BORDER_REFLECT101 = 4, /*  cb|abc|ba  */
  BURNISH_BORDER_WRAP = 5        /* abc|abc|abc */
} burnish_border;

/* 2-D convolution, with one filter for every plane:
 *
 *   out[y][x] = sum of weights[j][i] * image[y + j - top][x + i - left]
 *
 * With a valid border `top` and `left` are 0, and otherwise filter_height / 2 and filter_width / 2.
 * Sums are in f32. A u8 output is rounded to the nearest, ties to even, and saturated; NaN gives 0.
 */
typedef struct burnish_conv2d burnish_conv2d;

typedef struct burnish_conv2d_request {
  size_t struct_size;

  int64_t width, height; /* Of the image. */
  /* 2, the default: one plane. 3: `channels` planes. 4: `batch` times as many. A size that the rank
   * takes in may be 0, which makes the image empty; one that it leaves out must be. */
  int64_t rank;
  int64_t channels, batch;
  /* In elements, from one row, channel or item of the batch to the next. 0: with no gap. */
  int64_t image_pitch, image_channel_stride, image_batch_stride;
  int64_t out_pitch, out_channel_stride, out_batch_stride;
  burnish_type image_type, out_type;

  int64_t filter_width, filter_height; /* 1 to 256. */
  const void* weights;                 /* Row-major f32. They are copied. */
  uint32_t weights_are_on_device;      /* As in burnish_conv2d_set_weights. */
  uint32_t flip; /* If not zero, the weights are reversed on both axes: true convolution. */
  double fill;
  burnish_border border;

  /* These are as in burnish_request. */
  burnish_backend backend;
  int32_t device;
  int32_t threads;
  void* context;
  void* queue;
  const char* pin;
  int64_t launches; /* How many runs will share one set of weights. */

  /* Yours, preferred to the built-in one. It must stay open as long as the operator is in use. */
  burnish_bundle* bundle;
} burnish_conv2d_request;

/* It reads only the sizes of the image and the filter, and the border. */
burnish_status burnish_conv2d_output_size(const burnish_conv2d_request* request, int64_t* width,
                                          int64_t* height, burnish_error* error);

/* As burnish_explain: the candidates for the filter as it is and then, if it is separable, those
 * for its factors. */
burnish_status burnish_conv2d_explain(const burnish_conv2d_request* request,
                                      burnish_visitor visitor, void* user, burnish_error* error);

/* As burnish_prepare and burnish_release. */
burnish_status burnish_conv2d_prepare(const burnish_conv2d_request* request, burnish_conv2d** op,
                                      burnish_error* error);
void burnish_conv2d_release(burnish_conv2d* op);

/* What it runs for the present weights. With an empty output, there is none: BURNISH_NO_ENTRY. */
burnish_status burnish_conv2d_pick(const burnish_conv2d* op, burnish_candidate* pick,
                                   burnish_error* error);
/* 1 if that is given the filter as a row and a column, and otherwise 0. */
int burnish_conv2d_is_separated(const burnish_conv2d* op);

/* Replaces the weights for later runs, as burnish_set_fixed does. Those on the device are not
 * examined, so they count as finite and not separable. `are_on_device` may be BURNISH_LENT. The
 * first change between separable weights and others may prepare a second stage, with the request's
 * context and bundle. */
burnish_status burnish_conv2d_set_weights(burnish_conv2d* op, const void* weights,
                                          int are_on_device, burnish_error* error);
/* As burnish_set_queue. */
burnish_status burnish_conv2d_set_queue(burnish_conv2d* op, void* queue, burnish_error* error);

/* Runs it on the CPU, or enqueues it. Each buffer is an address, a CUdeviceptr or a cl_mem, aligned
 * to its elements, and they may not overlap. With an empty output it does nothing. */
burnish_status burnish_conv2d_run(burnish_conv2d* op, const void* image, void* out,
                                  burnish_error* error);

#ifdef __cplusplus
}
#endif

#endif
