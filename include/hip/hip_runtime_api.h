// HIP's runtime API, which is CUDA's under other names. This file has what CUDA lacks.
#ifndef FERRY_HIP_RUNTIME_API_H
#define FERRY_HIP_RUNTIME_API_H

#include "../cuda/cuda_profiler_api.h"
#include "detail/names.h"
#include "hip_version.h"

#include <stdint.h>

typedef void *hipDeviceptr_t;
typedef int hipDevice_t;

#define HIP_SYMBOL(variable) variable

// Pinned memory is always coherent, and an event always releases to the whole system.
#define hipHostMallocCoherent 0x0
#define hipHostMallocNonCoherent 0x0
#define hipHostMallocNumaUser 0x0
#define hipEventDisableSystemFence 0x0
#define hipEventReleaseToDevice 0x0
#define hipEventReleaseToSystem 0x0

#ifdef __cplusplus
#define hipHostMalloc cudaMallocHost
#else
#define hipHostMalloc cudaHostAlloc
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters
#define FERRY_HIP_CALL_(name, parameters, call)    \
    static __inline__ hipError_t name parameters { \
        return call;                               \
    }
#define FERRY_HIP_COPY_(name, kind)                                                              \
    FERRY_HIP_CALL_(name, (void *to, const void *from, size_t bytes),                            \
                    cudaMemcpy(to, from, bytes, kind))                                           \
    FERRY_HIP_CALL_(name##Async, (void *to, const void *from, size_t bytes, hipStream_t stream), \
                    cudaMemcpyAsync(to, from, bytes, kind, stream))
#define FERRY_HIP_FILL_(name, type)                                                        \
    FERRY_HIP_CALL_(name##Async,                                                           \
                    (void *to, type value, size_t count, hipStream_t stream FERRY_OR_(0)), \
                    ferry_cuda_fill_(to, (unsigned)value, sizeof value, count, stream))    \
    static __inline__ hipError_t name(void *to, type value, size_t count) {                \
        hipError_t error = name##Async(to, value, count, NULL);                            \
        return error ? error : cudaStreamSynchronize(NULL);                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_HIP_CALL_(hipInit, (unsigned flags), flags ? cudaErrorInvalidValue : cudaFree(NULL))
FERRY_HIP_COPY_(hipMemcpyHtoD, cudaMemcpyHostToDevice)
FERRY_HIP_COPY_(hipMemcpyDtoH, cudaMemcpyDeviceToHost)
FERRY_HIP_COPY_(hipMemcpyDtoD, cudaMemcpyDeviceToDevice)
FERRY_HIP_FILL_(hipMemsetD8, unsigned char)
FERRY_HIP_FILL_(hipMemsetD16, unsigned short)
FERRY_HIP_FILL_(hipMemsetD32, int)

#undef FERRY_HIP_CALL_
#undef FERRY_HIP_COPY_
#undef FERRY_HIP_FILL_

static __inline__ hipError_t hipMemcpyWithStream(void *to, const void *from, size_t bytes,
                                                 hipMemcpyKind kind, hipStream_t stream) {
    hipError_t error = cudaMemcpyAsync(to, from, bytes, kind, stream);
    return error ? error : cudaStreamSynchronize(stream);
}

static __inline__ hipError_t hipDeviceGet(hipDevice_t *found, int ordinal) {
    int lanes;
    *found = ordinal;
    return cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, ordinal);
}

#endif
