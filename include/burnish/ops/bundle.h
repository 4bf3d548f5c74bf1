/* The bundles that are inside libburnish_ops. */
#ifndef BURNISH_OPS_BUNDLE_H
#define BURNISH_OPS_BUNDLE_H

#include "burnish/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The bundle of a built-in recipe, such as "gemm", for burnish_open_static. It is the library's. */
burnish_status burnish_ops_bundle(const char* recipe, const void** data, size_t* bytes,
                                  burnish_error* error);

#ifdef __cplusplus
}
#endif

#endif
