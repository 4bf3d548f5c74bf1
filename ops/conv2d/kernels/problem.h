// What every kernel is told, and how it reads a pixel and a weight. It is C++, CUDA and OpenCL C.
#ifndef CONV2D_PROBLEM_H
#define CONV2D_PROBLEM_H

#ifdef __OPENCL_VERSION__
#define GLOBAL __global
#else
#define GLOBAL
#endif

// NOLINTNEXTLINE(performance-enum-size): OpenCL C cannot give it one.
enum { border_constant, border_replicate, border_reflect, border_reflect101, border_wrap };

// out[y][x] is the sum of weight[j][i] * image[y + j - top][x + i - left].
typedef struct {
  long image_pitch, image_plane, out_pitch, out_plane;  // In elements.
  int width, height, planes;                            // Of the output.
  int image_width, image_height;
  int filter_width, filter_height;
  int left, top;
  int border;
  int is_flipped;
  int reads_bytes, writes_bytes;  // u8, and not f32.
  int padding;
} Problem;

// The index within `size` that any other stands for, or -1 for the border's constant.
static inline int index_within(int index, int size, int border) {
  if (index >= 0 && index < size) return index;
  if (border == border_constant) return -1;
  if (border == border_replicate || size == 1) return index < 0 ? 0 : size - 1;
  const int period = border == border_wrap ? size : 2 * size - (border == border_reflect ? 0 : 2);
  const int phase = index % period + (index % period < 0 ? period : 0);
  return phase < size ? phase : period - phase - (border == border_reflect ? 1 : 0);
}

static inline float element_at(GLOBAL const void* image, long offset, int is_byte) {
  return is_byte ? (float)((GLOBAL const unsigned char*)image)[offset]
                 : ((GLOBAL const float*)image)[offset];
}

// At any row and column, within the image or beyond it.
static inline float pixel_at(GLOBAL const void* image, Problem p, float fill, int plane, int y,
                             int x) {
  const int row = index_within(y, p.image_height, p.border);
  const int column = index_within(x, p.image_width, p.border);
  if (row < 0 || column < 0) return fill;
  return element_at(image, plane * p.image_plane + row * p.image_pitch + column, p.reads_bytes);
}

static inline float weight_at(GLOBAL const float* weights, int count, int index, int is_flipped) {
  return weights[is_flipped ? count - 1 - index : index];
}

#endif
