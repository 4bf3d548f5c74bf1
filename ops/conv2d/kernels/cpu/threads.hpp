// Runs work on OpenMP's threads.
#pragma once

#include <omp.h>

// Calls `work(thread, given)` on each of the threads that OpenMP gives, at most `wanted`.
template <class Work>
void on_threads(int wanted, const Work& work) {
  if (wanted == 1) return work(0, 1);  // Even a region of one thread takes time.
#pragma omp parallel num_threads(wanted)
  work(omp_get_thread_num(), omp_get_num_threads());
}
