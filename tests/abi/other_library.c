/* A libburnish_rt of some other version: CHANGE says how its side of the handshake differs. */
#include <burnish/runtime.h>

const burnish_abi* burnish_get_abi(void) {
#define SIZE_OF(type) .sizeof_##type = sizeof(burnish_##type),
  static burnish_abi abi = {.struct_size = sizeof abi,
                            .abi_version = BURNISH_ABI_VERSION,
                            BURNISH_EACH_TYPE(SIZE_OF, SIZE_OF)};
  CHANGE;
  return &abi;
}

burnish_status burnish_open_unchecked(const burnish_source* source, burnish_bundle** bundle,
                                      burnish_error* error) {
  *bundle = NULL;
  (void)snprintf(error->message, sizeof error->message, "it was called for %s", source->path);
  return BURNISH_OK;
}
