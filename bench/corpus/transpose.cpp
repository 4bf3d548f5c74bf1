// A cache-blocked transpose. Whole tiles go through a buffer, so that both the reads and the
// writes are contiguous; tiles across an edge are copied directly.
extern "C" void transpose(float* __restrict out, const float* __restrict in, long rows,
                          long columns) {
#pragma omp parallel for collapse(2)
  for (long top = 0; top < rows; top += TILE_Y) {
    for (long left = 0; left < columns; left += TILE_X) {
      const float* from = in + top * columns + left;
      float* to = out + left * rows + top;
      const long height = rows - top < TILE_Y ? rows - top : TILE_Y;
      const long width = columns - left < TILE_X ? columns - left : TILE_X;
      if (height == TILE_Y && width == TILE_X) {
        float tile[TILE_X][TILE_Y];
        for (int y = 0; y < TILE_Y; ++y) {
          for (int x = 0; x < TILE_X; ++x) tile[x][y] = from[y * columns + x];
        }
        for (int x = 0; x < TILE_X; ++x) __builtin_memcpy(to + x * rows, tile[x], sizeof tile[x]);
      } else {
        for (long y = 0; y < height; ++y) {
          for (long x = 0; x < width; ++x) to[x * rows + y] = from[y * columns + x];
        }
      }
    }
  }
}
