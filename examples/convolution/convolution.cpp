// A register-tiled convolution: ROWS x VECTORS accumulators of LANES floats stay in registers, and
// each vector loaded from the image feeds every output row whose window holds it.
#include <algorithm>
#include <cstddef>
#include <cstring>

namespace {

using Vector = float __attribute__((vector_size(LANES * sizeof(float))));
constexpr std::ptrdiff_t lanes = LANES;
constexpr std::ptrdiff_t tile_width = lanes * VECTORS;

void convolve_tile(float* out, const float* image, const float* weights, std::ptrdiff_t width) {
  const std::ptrdiff_t pitch = width + filter - 1;
  Vector sums[ROWS][VECTORS] = {};
#pragma GCC unroll 1
  for (int i = 0; i < filter; ++i) {
#pragma GCC unroll 64
    for (int j = 0; j < ROWS + filter - 1; ++j) {
#pragma GCC unroll 8
      for (int v = 0; v < VECTORS; ++v) {
        Vector pixels;
        std::memcpy(&pixels, image + j * pitch + v * lanes + i, sizeof pixels);
#pragma GCC unroll 8
        for (int row = 0; row < ROWS; ++row) {
          if (j >= row && j - row < filter) {
            sums[row][v] += pixels * weights[(j - row) * filter + i];
          }
        }
      }
    }
  }
#pragma GCC unroll 8
  for (int row = 0; row < ROWS; ++row) {
#pragma GCC unroll 8
    for (int v = 0; v < VECTORS; ++v) {
      const Vector sum = sums[row][v];
      std::memcpy(out + row * width + v * lanes, &sum, sizeof sum);
    }
  }
}

// For images smaller than one tile.
void convolve_pixels(float* out, const float* image, const float* weights, std::ptrdiff_t width,
                     std::ptrdiff_t height) {
  for (std::ptrdiff_t pixel = 0; pixel < width * height; ++pixel) {
    const float* window = image + pixel / width * (width + filter - 1) + pixel % width;
    float sum = 0;
    for (int tap = 0; tap < filter * filter; ++tap) {
      sum += window[tap / filter * (width + filter - 1) + tap % filter] * weights[tap];
    }
    out[pixel] = sum;
  }
}

}  // namespace

extern "C" void convolve(float* out, const float* image, const float* weights, std::ptrdiff_t width,
                         std::ptrdiff_t height) {
  if (width < tile_width || height < ROWS) {
    convolve_pixels(out, image, weights, width, height);
    return;
  }
  // A tile that would cross an edge moves back inside and recomputes a few outputs. The last band
  // takes the leftover rows, so that no two threads write the same pixel.
  const std::ptrdiff_t bands = height / ROWS;
#pragma omp parallel for schedule(dynamic, BANDS_PER_TASK)
  for (std::ptrdiff_t band = 0; band < bands; ++band) {
    const std::ptrdiff_t band_end = band + 1 == bands ? height : (band + 1) * ROWS;
    for (std::ptrdiff_t top = band * ROWS; top < band_end; top += ROWS) {
      const std::ptrdiff_t y = std::min<std::ptrdiff_t>(top, height - ROWS);
      for (std::ptrdiff_t left = 0; left < width; left += tile_width) {
        const std::ptrdiff_t x = std::min(left, width - tile_width);
        convolve_tile(out + y * width + x, image + y * (width + filter - 1) + x, weights, width);
      }
    }
  }
}
