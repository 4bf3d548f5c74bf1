/* Opens a bundle that is not there, and prints how far it got. Unless LINKED, it loads the
 * library that its argument names. */
#include <burnish/runtime.h>
#include <dlfcn.h>

int main(int count, char** arguments) {
  burnish_error error = BURNISH_INIT(burnish_error);
  burnish_bundle* bundle = NULL;
#ifdef LINKED
  (void)count;
  (void)arguments;
  burnish_open_file("none", &bundle, &error);
#else
  burnish_api api;
  burnish_source source = BURNISH_INIT(burnish_source);
  void* library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
  if (library == NULL) return 1;
  source.path = "none";
  if (burnish_bind(dlsym, library, &api, &error) == BURNISH_OK) {
    api.open_unchecked(&source, &bundle, &error);
  }
  dlclose(library);
#endif
  printf("%d %s", error.status, error.message);
  return 0;
}
