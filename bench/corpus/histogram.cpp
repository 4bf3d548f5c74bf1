// A histogram of bytes. Each thread counts the 256 levels in COPIES tables, so that a run of one
// level does not wait on one counter, and then adds its tables to the bins.
constexpr int levels = 256;

extern "C" void histogram(unsigned* counts, const unsigned char* pixels, long n) {
#pragma omp parallel
  {
    unsigned tables[COPIES][levels] = {};
#pragma omp for nowait
    for (long begin = 0; begin < n; begin += CHUNK) {
      const long end = begin + CHUNK < n ? begin + CHUNK : n;
      long i = begin;
      for (; i + COPIES <= end; i += COPIES) {
        for (int copy = 0; copy < COPIES; ++copy) ++tables[copy][pixels[i + copy]];
      }
      for (; i < end; ++i) ++tables[0][pixels[i]];
    }
    for (long level = 0; level < levels; ++level) {
      unsigned count = 0;
      for (const auto& table : tables) count += table[level];
#pragma omp atomic
      counts[level * bins / levels] += count;
    }
  }
}
