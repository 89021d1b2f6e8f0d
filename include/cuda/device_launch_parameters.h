// The variables that tell a thread its place in the grid. The front end replaces their uses.
#ifndef FERRY_CUDA_DEVICE_LAUNCH_PARAMETERS_H
#define FERRY_CUDA_DEVICE_LAUNCH_PARAMETERS_H

#include "host_defines.h"
#include "vector_types.h"

#ifdef __CUDACC__
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
constexpr __device__ int warpSize = 32;
#endif

#endif
