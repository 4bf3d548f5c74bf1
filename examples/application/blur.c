/* Blurs an image of any size on the CPU, with whichever kernel the embedded bundle picks for it.
 *
 *   blur WIDTH HEIGHT
 */
#include <burnish/runtime.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"

enum { side = 7, taps = side * side };

/* The stage keeps its own copy of the weights, and what it needs of the bundle. */
static burnish_stage* prepare(long width, long height, burnish_error* error) {
  float weights[taps];
  for (int tap = 0; tap < taps; ++tap) weights[tap] = 1.0F / taps;
  const burnish_fixed fixed = BURNISH_FIXED("weights", weights, sizeof weights);
  const burnish_dimension shape[] = {BURNISH_SIZE("width", width), BURNISH_SIZE("height", height),
                                     BURNISH_SIZE("filter", side)};
  burnish_request request = BURNISH_INIT(burnish_request);
  request.backend = BURNISH_CPU;
  request.dimensions = shape;
  request.dimension_count = 3;
  request.fixed = &fixed;
  request.fixed_count = 1;
  request.alignment = 16; /* What malloc gives. */

  burnish_bundle* bundle = NULL;
  burnish_stage* stage = NULL;
  if (burnish_open_static(kernels, kernels_size, &bundle, error) == BURNISH_OK) {
    burnish_prepare(bundle, &request, &stage, error);
  }
  burnish_close(bundle);
  return stage;
}

/* Each pixel holds its column, so the blurred image holds the column at each window's middle. */
static int blur(burnish_stage* stage, long width, long height, burnish_error* error) {
  const long pitch = width + side - 1;
  const long pixels = pitch * (height + side - 1);
  float* image = malloc(pixels * sizeof *image);
  float* out = malloc(width * height * sizeof *out);
  for (long at = 0; image != NULL && at < pixels; ++at) image[at] = (float)(at % pitch);

  void* const buffers[] = {image, out}; /* In the recipe's order. A null one is refused. */
  burnish_candidate pick = BURNISH_INIT(burnish_candidate);
  const int worked = burnish_launch(stage, buffers, 2, NULL, 0, error) == BURNISH_OK &&
                     burnish_stage_pick(stage, &pick, error) == BURNISH_OK;
  if (worked && out != NULL) {
    printf("%s (%s)\nThe last pixel is %.1f\n", pick.name, pick.reason, out[width * height - 1]);
  }
  free(out);
  free(image);
  return worked;
}

int main(int count, char** arguments) {
  const long width = count == 3 ? strtol(arguments[1], NULL, 10) : 0;
  const long height = count == 3 ? strtol(arguments[2], NULL, 10) : 0;
  if (width < 1 || height < 1) {
    (void)fprintf(stderr, "usage: blur WIDTH HEIGHT\n");
    return 2;
  }
  burnish_error error = BURNISH_INIT(burnish_error);
  burnish_stage* stage = prepare(width, height, &error);
  const int worked = stage != NULL && blur(stage, width, height, &error);
  burnish_release(stage);
  if (!worked) (void)fprintf(stderr, "blur: %s\n", error.message);
  return worked ? 0 : 1;
}
