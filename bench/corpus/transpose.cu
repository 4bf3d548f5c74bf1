// The OpenCL kernel, compiled as CUDA.
#include "opencl_on_cuda.cuh"
// The header has to come first.
#include "transpose.cl"
