/* A network's dense layer with the built-in matrix product, whose weights are packed once:
 *
 *   cc dense_layer.c $(pkg-config --cflags --libs burnish-ops)
 */
#include <burnish/ops.h>
#include <stdio.h>

enum { samples = 2, inputs = 3, outputs = 2 };

int main(void) {
  const float weights[inputs][outputs] = {{1, -1}, {2, 0}, {0, 3}};
  const float bias[outputs] = {10, -10};
  const float in[samples][inputs] = {{1, 2, 3}, {4, 5, 6}};
  float out[samples][outputs];

  burnish_epilogue epilogue = BURNISH_INIT(burnish_epilogue);
  epilogue.has_bias = 1;
  epilogue.activation = BURNISH_ACTIVATION_RELU;

  burnish_gemm_request request = BURNISH_INIT(burnish_gemm_request);
  request.m = samples;
  request.n = outputs;
  request.k = inputs;
  request.weights = weights;
  request.epilogue = &epilogue;

  burnish_error error = BURNISH_INIT(burnish_error);
  burnish_gemm* layer = NULL;
  burnish_status status = burnish_gemm_prepare(&request, &layer, &error);
  if (status == BURNISH_OK) status = burnish_gemm_run(layer, in, NULL, bias, out, &error);
  burnish_gemm_release(layer);
  if (status != BURNISH_OK) {
    (void)fprintf(stderr, "dense_layer: %s\n", error.message);
    return 1;
  }
  printf("%g %g, %g %g\n", out[0][0], out[0][1], out[1][0], out[1][1]);
  return 0;
}
