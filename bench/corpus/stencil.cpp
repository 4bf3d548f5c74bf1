// One step of 5-point diffusion with clamped borders, in tiles. The first and last columns are
// peeled off, so that the loop between them vectorises.
static float relax(float centre, float west, float east, float north, float south, float rate) {
  return centre + rate * (west + east + north + south - 4 * centre);
}

extern "C" void diffuse(float* __restrict next, const float* __restrict state, float rate,
                        long width, long height) {
#pragma omp parallel for collapse(2)
  for (long top = 0; top < height; top += TILE_Y) {
    for (long left = 0; left < width; left += TILE_X) {
      const long bottom = top + TILE_Y < height ? top + TILE_Y : height;
      const long last = width - 1;
      const long begin = left > 0 ? left : 1;
      const long end = left + TILE_X < last ? left + TILE_X : last;
      for (long y = top; y < bottom; ++y) {
        const float* row = state + y * width;
        const float* above = y > 0 ? row - width : row;
        const float* below = y + 1 < height ? row + width : row;
        float* to = next + y * width;
        if (left == 0) to[0] = relax(row[0], row[0], row[last > 0], above[0], below[0], rate);
#pragma omp simd
        for (long x = begin; x < end; ++x) {
          to[x] = relax(row[x], row[x - 1], row[x + 1], above[x], below[x], rate);
        }
        if (last > 0 && left + TILE_X > last) {
          to[last] = relax(row[last], row[last - 1], row[last], above[last], below[last], rate);
        }
      }
    }
  }
}
