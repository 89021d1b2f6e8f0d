// The part of CUDA's driver API that describes devices and moves memory, on top of the runtime API.
#ifndef FERRY_CUDA_CUDA_H
#define FERRY_CUDA_CUDA_H

#define CUDA_VERSION 12080

#include "cuda_runtime_api.h"

#include <stdint.h>
#include <stdlib.h>

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef cudaStream_t CUstream;
typedef cudaEvent_t CUevent;
typedef cudaUUID_t CUuuid;

// The two APIs number their errors and attributes alike.
typedef enum cudaError_enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_NOT_INITIALIZED = 3,
    CUDA_ERROR_DEINITIALIZED = 4,
    CUDA_ERROR_NO_DEVICE = 100,
    CUDA_ERROR_INVALID_DEVICE = 101,
    CUDA_ERROR_INVALID_HANDLE = 400,
    CUDA_ERROR_NOT_READY = 600,
    CUDA_ERROR_ILLEGAL_ADDRESS = 700,
    CUDA_ERROR_LAUNCH_FAILED = 719,
    CUDA_ERROR_NOT_SUPPORTED = 801,
    CUDA_ERROR_UNKNOWN = 999,
} CUresult;

typedef enum CUdevice_attribute_enum {
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
    CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
    CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_COMPUTE_MODE = 20,
    CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 36,
    CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 37,
    CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
} CUdevice_attribute;

#define FERRY_DRIVER_CALL_(name, parameters, call) \
    static __inline__ CUresult name parameters {   \
        return (CUresult)(call);                   \
    }

FERRY_DRIVER_CALL_(cuInit, (unsigned flags), flags ? cudaErrorInvalidValue : cudaFree(NULL))
FERRY_DRIVER_CALL_(cuDriverGetVersion, (int *version), cudaDriverGetVersion(version))
FERRY_DRIVER_CALL_(cuDeviceGetCount, (int *count), cudaGetDeviceCount(count))
FERRY_DRIVER_CALL_(cuDeviceGetAttribute, (int *value, CUdevice_attribute which, CUdevice ordinal),
                   cudaDeviceGetAttribute(value, (cudaDeviceAttr)which, ordinal))
FERRY_DRIVER_CALL_(cuCtxSynchronize, (void), cudaDeviceSynchronize())
FERRY_DRIVER_CALL_(cuStreamSynchronize, (CUstream stream), cudaStreamSynchronize(stream))
FERRY_DRIVER_CALL_(cuMemGetInfo, (size_t *unused, size_t *all), cudaMemGetInfo(unused, all))
FERRY_DRIVER_CALL_(cuMemFree, (CUdeviceptr memory), cudaFree((void *)memory))
FERRY_DRIVER_CALL_(cuMemcpyHtoD, (CUdeviceptr to, const void *from, size_t bytes),
                   cudaMemcpy((void *)to, from, bytes, cudaMemcpyHostToDevice))
FERRY_DRIVER_CALL_(cuMemcpyDtoH, (void *to, CUdeviceptr from, size_t bytes),
                   cudaMemcpy(to, (void *)from, bytes, cudaMemcpyDeviceToHost))
FERRY_DRIVER_CALL_(cuMemcpyDtoD, (CUdeviceptr to, CUdeviceptr from, size_t bytes),
                   cudaMemcpy((void *)to, (void *)from, bytes, cudaMemcpyDeviceToDevice))
FERRY_DRIVER_CALL_(cuMemsetD8, (CUdeviceptr to, unsigned char value, size_t count),
                   cudaMemset((void *)to, value, count))
FERRY_DRIVER_CALL_(cuMemsetD32, (CUdeviceptr to, unsigned value, size_t count),
                   ferry_cuda_fill_((void *)to, value, sizeof value, count, NULL))
FERRY_DRIVER_CALL_(cuGetErrorName, (CUresult error, const char **name),
                   !(*name = cudaGetErrorName((cudaError_t)error)))
FERRY_DRIVER_CALL_(cuGetErrorString, (CUresult error, const char **text),
                   !(*text = cudaGetErrorString((cudaError_t)error)))

#undef FERRY_DRIVER_CALL_

static __inline__ CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    void *memory = NULL;
    cudaError_t error = cudaMalloc(&memory, bytes);
    *address = (CUdeviceptr)memory;
    return (CUresult)error;
}

static __inline__ CUresult cuDeviceGet(CUdevice *found, int ordinal) {
    int lanes;
    *found = ordinal;
    return cuDeviceGetAttribute(&lanes, CU_DEVICE_ATTRIBUTE_WARP_SIZE, ordinal);
}

static __inline__ CUresult cuDeviceGetName(char *name, int length, CUdevice ordinal) {
    cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, ordinal);
    if (!error && length > 0)
        __builtin_snprintf(name, (size_t)length, "%s", properties.name);
    return (CUresult)error;
}

static __inline__ CUresult cuDeviceTotalMem(size_t *bytes, CUdevice ordinal) {
    cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, ordinal);
    *bytes = error ? 0 : properties.totalGlobalMem;
    return (CUresult)error;
}

#endif
