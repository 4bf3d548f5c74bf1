/* The convolution through its C interface. */
#include <burnish/ops.h>

/* Of f32, with no gaps. Null if it fails. */
burnish_conv2d* prepare(int is_cuda, int threads, int width, int height, int filter,
                        const float* weights, int is_same) {
  burnish_conv2d* op = NULL;
  burnish_conv2d_request request = BURNISH_INIT(burnish_conv2d_request);
  request.width = width;
  request.height = height;
  request.filter_width = request.filter_height = filter;
  request.weights = weights;
  request.border = is_same ? BURNISH_BORDER_CONSTANT : BURNISH_BORDER_VALID;
  request.backend = is_cuda ? BURNISH_CUDA : BURNISH_CPU;
  request.threads = threads;
  burnish_conv2d_prepare(&request, &op, NULL);
  return op;
}

/* Gives how many failed. */
int run(burnish_conv2d* op, const void* image, void* out, int count) {
  int failed = 0;
  for (int done = 0; done < count; ++done) {
    failed += burnish_conv2d_run(op, image, out, NULL) != BURNISH_OK;
  }
  return failed;
}

void release(burnish_conv2d* op) { burnish_conv2d_release(op); }
