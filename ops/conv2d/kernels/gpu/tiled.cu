// CUDA compiles the same text as OpenCL: see dialect.h.
#include "tiled.cl"
