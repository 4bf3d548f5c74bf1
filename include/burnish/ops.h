/* Burnish's built-in operators, in libburnish_ops. C99, or C++.
 *
 * Errors, structs and threads are as in <burnish/runtime.h>, with an operator for a stage. Each
 * operator is an ordinary recipe, served from a bundle that is inside the library.
 */
#ifndef BURNISH_OPS_H
#define BURNISH_OPS_H

#include "burnish/ops/bundle.h"
#include "burnish/ops/conv2d.h"
#include "burnish/ops/conv_nhwc.h"
#include "burnish/ops/gemm.h"

#endif
