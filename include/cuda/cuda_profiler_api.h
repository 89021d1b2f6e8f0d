// Marks the part of a run that NVIDIA's profilers are to capture. `ferry profile` records all of
// it.
#ifndef FERRY_CUDA_PROFILER_API_H
#define FERRY_CUDA_PROFILER_API_H

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C" {
#endif

FERRY_CUDA_CALL_(cudaProfilerStart, (void));
FERRY_CUDA_CALL_(cudaProfilerStop, (void));

#ifdef __cplusplus
}
#endif

#endif
