// Shares work among OpenMP's threads.
#pragma once

#include <omp.h>

// Calls `work(thread, first, end)` for even runs of `count` items, on at most `threads` threads.
template <class Work>
void share_out(long count, int threads, const Work& work) {
  if (threads == 1) return work(0, 0L, count);  // Even a region of one thread takes time.
#pragma omp parallel num_threads(threads)
  {
    const int thread = omp_get_thread_num();
    const int given = omp_get_num_threads();
    work(thread, count * thread / given, count * (thread + 1) / given);
  }
}
