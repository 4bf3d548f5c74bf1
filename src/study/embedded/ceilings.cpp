// The CPU's side of ceilings.toml. Each of the `items` threads takes one share.
#if real_f64
using Real = double;
#else
using Real = float;
#endif
using Vector = Real __attribute__((vector_size(lanes * sizeof(Real))));

extern "C" void run(Real* out, const Vector* source, Vector* target, long array_bytes, long items,
                    long rounds, double half) {
  const long count = array_bytes / static_cast<long>(sizeof(Vector));
#pragma omp parallel for
  for (long item = 0; item < items; ++item) {
    const long first = count * item / items;
    const long end = count * (item + 1) / items;
    Vector sums[chains];
    for (int chain = 0; chain < chains; ++chain) sums[chain] = Vector{} + static_cast<Real>(chain);
#if task_arithmetic
    const Vector factor = Vector{} + static_cast<Real>(half);
    for (long round = 0; round < rounds; ++round) {
#pragma GCC unroll 16
      for (Vector& sum : sums) sum = sum * factor + factor;
    }
#elif task_copy
    __builtin_memcpy(target + first, source + first, (end - first) * sizeof(Vector));
#else
    // Several streams keep more of the memory's lines in flight than one does.
    const long stretch = (end - first) / 4;
    for (long at = first; at < first + stretch; ++at) {
      for (int stream = 0; stream < 4; ++stream) sums[stream] += source[at + stream * stretch];
    }
#endif
    for (int chain = 1; chain < chains; ++chain) sums[0] += sums[chain];
    Real total = 0;
    for (int lane = 0; lane < lanes; ++lane) total += sums[0][lane];
    out[item] = total;
  }
}
