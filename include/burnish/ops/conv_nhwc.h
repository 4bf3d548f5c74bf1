/* A neural network's convolution, on the CPU. Include <burnish/ops.h>. */
#ifndef BURNISH_OPS_CONV_NHWC_H
#define BURNISH_OPS_CONV_NHWC_H

#include "burnish/ops/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sums over a window and over channels, and then the epilogue:
 *
 *   out[y][x][o] = sum of weights[j][i][c][o] * image[y * stride_y + j * dilation_y - pad_top]
 *                                                    [x * stride_x + i * dilation_x - pad_left][c]
 *
 * To the epilogue the image is A, the weights are B, and each output channel is a column of C.
 * Padding holds 0, or for integers a_zero.
 */
typedef struct burnish_conv_nhwc burnish_conv_nhwc;

typedef struct burnish_conv_nhwc_request {
  size_t struct_size;

  int64_t width, height, channels; /* Of the image. */
  int64_t out_channels;
  /* 3, the default: one image, and `batch` must be left out. 4: `batch` of them, or none. */
  int64_t rank;
  int64_t batch;
  /* In elements, from one pixel or image to the next. 0: with no gap. Rows have none. */
  int64_t image_pixel_stride, image_batch_stride;
  int64_t out_pixel_stride, out_batch_stride;

  int64_t filter_width, filter_height;
  int64_t stride_x, stride_y, dilation_x, dilation_y; /* 0: 1. */
  int64_t pad_left, pad_right, pad_top, pad_bottom;

  burnish_type image_type, weights_type, out_type;
  uint32_t transpose_weights; /* If not zero, they are stored as weights[o][j][i][c]. */
  const void* weights;        /* With no gaps. They are packed now, and the operator owns that. */
  uint64_t will_set_weights;  /* If not zero, it keeps room for burnish_conv_nhwc_set_weights. */

  /* These are as in burnish_gemm_request. A bundle is one of the recipe `gemm`. */
  const burnish_epilogue* epilogue;
  int64_t threads;
  const char* pin;
  int64_t launches;
  burnish_bundle* bundle;
} burnish_conv_nhwc_request;

/* It reads only the sizes of the image and the filter, the strides, dilations and padding. */
burnish_status burnish_conv_nhwc_output_size(const burnish_conv_nhwc_request* request,
                                             int64_t* width, int64_t* height, burnish_error* error);

/* These are as gemm's. */
burnish_status burnish_conv_nhwc_explain(const burnish_conv_nhwc_request* request,
                                         burnish_visitor visitor, void* user, burnish_error* error);
burnish_status burnish_conv_nhwc_prepare(const burnish_conv_nhwc_request* request,
                                         burnish_conv_nhwc** op, burnish_error* error);
void burnish_conv_nhwc_release(burnish_conv_nhwc* op);
burnish_status burnish_conv_nhwc_pick(const burnish_conv_nhwc* op, burnish_candidate* pick,
                                      burnish_error* error);
size_t burnish_conv_nhwc_owned_bytes(const burnish_conv_nhwc* op);
burnish_status burnish_conv_nhwc_set_weights(burnish_conv_nhwc* op, const void* weights,
                                             burnish_error* error);
burnish_status burnish_conv_nhwc_set_epilogue(burnish_conv_nhwc* op,
                                              const burnish_epilogue* epilogue,
                                              burnish_error* error);
burnish_status burnish_conv_nhwc_run(burnish_conv_nhwc* op, const void* image, const void* bias,
                                     void* out, burnish_error* error);

#ifdef __cplusplus
}
#endif

#endif
