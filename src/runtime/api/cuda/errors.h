// CUDA's error codes. Whatever makes one also keeps it for cudaGetLastError(), so the functions
// above it only pass it on.
#ifndef FERRY_RUNTIME_API_CUDA_ERRORS_H
#define FERRY_RUNTIME_API_CUDA_ERRORS_H

#include "runtime/base/error.h"

#include <cuda/cuda_runtime_api.h>

// Keeps the error for the thread, with the cause that set_error() has left, and returns it.
cudaError_t error_keep(cudaError_t error);

#define refuse(error, ...) (set_error(__VA_ARGS__), (void)error_keep(error), (error))
#define lack_memory() refuse(cudaErrorMemoryAllocation, "the host is out of memory")

// If the call fails, this returns its error from the enclosing function.
#define CUDA_TRY(call)               \
    do {                             \
        cudaError_t error_ = (call); \
        if (error_ != cudaSuccess)   \
            return error_;           \
    } while (0)

// The same with cudaErrorInvalidValue, if a condition on the arguments does not hold.
#define REQUIRE(condition)             \
    CUDA_TRY((condition) ? cudaSuccess \
                         : refuse(cudaErrorInvalidValue, "it requires %s", #condition))

// Prints the last error's cause, unless it is the same as before. Many programs test no result, so
// this is for failures that NVIDIA's runtime would not have had, and for faults.
void error_print(void);

#endif
