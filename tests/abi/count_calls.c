/* Prints how often launches of a bundle with buffers x and out, a size n and two scalars allocate
 * or lock, and then how often preparing did. */
#include <burnish/runtime.h>
#include <dlfcn.h>
#include <pthread.h>

static long calls;

/* NOLINTBEGIN(*-reserved-identifier, *-identifier-naming, *-parameter-name): the C library's. */
void* __libc_malloc(size_t bytes);

void* malloc(size_t bytes) {
  ++calls;
  return __libc_malloc(bytes);
}

int pthread_mutex_lock(pthread_mutex_t* mutex) {
  static int (*lock)(pthread_mutex_t*);
  if (lock == NULL) *(void**)&lock = dlsym(RTLD_NEXT, "pthread_mutex_lock");
  ++calls;
  return lock(mutex);
}
/* NOLINTEND(*-reserved-identifier, *-identifier-naming, *-parameter-name) */

int main(int count, char** arguments) {
  static float memory[3][64];
  const burnish_dimension shape = BURNISH_SIZE("n", 64);
  burnish_request request = BURNISH_INIT(burnish_request);
  burnish_bundle* bundle = NULL;
  burnish_stage* stage = NULL;
  request.dimensions = &shape;
  request.dimension_count = 1;
  if (count != 2 || burnish_open_file(arguments[1], &bundle, NULL) != BURNISH_OK ||
      burnish_prepare(bundle, &request, &stage, NULL) != BURNISH_OK) {
    return 1;
  }
  const long before = calls;
  for (int at = 0; at < 100; ++at) {
    void* const buffers[] = {memory[0], memory[1 + at % 2]};
    const double scalars[] = {0.5 * at, at};
    if (burnish_launch(stage, buffers, 2, scalars, 2, NULL) != BURNISH_OK) return 1;
  }
  printf("%ld %ld", calls - before, before);
  return 0;
}
