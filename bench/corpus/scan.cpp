// An inclusive prefix sum by reduce-then-scan: sum each tile, turn those sums into offsets, then
// scan each tile from its offset.
extern "C" void sum_tiles(int* totals, const int* values, long n) {
#pragma omp parallel for schedule(dynamic, TILES_PER_TASK)
  for (long begin = 0; begin < n; begin += TILE) {
    const long end = begin + TILE < n ? begin + TILE : n;
    int total = 0;
#pragma omp simd reduction(+ : total)
    for (long i = begin; i < end; ++i) total += values[i];
    totals[begin / TILE] = total;
  }
}

// Replaces each total by the sum of those before it.
extern "C" void scan_totals(int* totals, long tiles) {
  int before = 0;
  for (long tile = 0; tile < tiles; ++tile) {
    const int own = totals[tile];
    totals[tile] = before;
    before += own;
  }
}

extern "C" void scan_tiles(int* out, const int* values, const int* offsets, long n) {
#pragma omp parallel for schedule(dynamic, TILES_PER_TASK)
  for (long begin = 0; begin < n; begin += TILE) {
    const long end = begin + TILE < n ? begin + TILE : n;
    int running = offsets[begin / TILE];
    for (long i = begin; i < end; ++i) {
      running += values[i];
      out[i] = running;
    }
  }
}
