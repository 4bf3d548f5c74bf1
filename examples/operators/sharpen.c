/* Sharpens an edge with the built-in convolution. It needs no bundle and no tuning:
 *
 *   cc sharpen.c $(pkg-config --cflags --libs burnish-ops)
 */
#include <burnish/ops.h>
#include <stdio.h>

enum { width = 6, height = 4 };

int main(void) {
  const float weights[3][3] = {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}};
  unsigned char image[height][width];
  unsigned char out[height][width];
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) image[y][x] = x < width / 2 ? 100 : 200;
  }

  burnish_conv2d_request request = BURNISH_INIT(burnish_conv2d_request);
  request.width = width;
  request.height = height;
  request.image_type = request.out_type = BURNISH_U8;
  request.filter_width = request.filter_height = 3;
  request.weights = weights;
  request.border = BURNISH_BORDER_REPLICATE;

  burnish_error error = BURNISH_INIT(burnish_error);
  burnish_conv2d* op = NULL;
  const int worked = burnish_conv2d_prepare(&request, &op, &error) == BURNISH_OK &&
                     burnish_conv2d_run(op, image, out, &error) == BURNISH_OK;
  burnish_conv2d_release(op);
  if (!worked) {
    (void)fprintf(stderr, "sharpen: %s\n", error.message);
    return 1;
  }
  for (int x = 0; x < width; ++x) printf("%d%c", out[0][x], x + 1 < width ? ' ' : '\n');
  return 0;
}
