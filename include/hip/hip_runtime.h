// All of HIP that needs no further header: the runtime API, and in a HIP source the language.
#ifndef FERRY_HIP_RUNTIME_H
#define FERRY_HIP_RUNTIME_H

#include "../cuda/cuda_runtime.h"
#include "hip_runtime_api.h"
#include "hip_vector_types.h"

#ifdef __CUDACC__
#include "detail/device.h"
#endif

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

// NOLINTBEGIN(bugprone-macro-parentheses): a template's name
#define hipLaunchKernelGGL(kernel, ...) FERRY_HIP_LAUNCH_((kernel), __VA_ARGS__)
#define FERRY_HIP_LAUNCH_(kernel, grid, block, shared_bytes, stream, ...) \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

#endif
