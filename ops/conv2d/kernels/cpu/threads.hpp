// Runs work on OpenMP's threads.
#pragma once

#ifdef _OPENMP
#include <omp.h>
#endif

// Calls `work(thread, given)` on each of the threads that OpenMP gives, at most `wanted`.
template <class Work>
void on_threads([[maybe_unused]] int wanted, const Work& work) {
#ifdef _OPENMP
  if (wanted > 1) {  // Even a region of one thread takes time.
#pragma omp parallel num_threads(wanted)
    work(omp_get_thread_num(), omp_get_num_threads());
    return;
  }
#endif
  work(0, 1);
}
