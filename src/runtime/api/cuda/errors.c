#include "runtime/api/cuda/errors.h"

#include "format/container.h"

#include <stdatomic.h>
#include <stdio.h>

typedef struct error_text {
    cudaError_t error;
    const char *name, *hip_name, *meaning;
} error_text;

static _Thread_local cudaError_t latest;

static const error_text *describe(cudaError_t error) {
    static const char unknown[] = "unrecognized error code";
    static const error_text other = {cudaErrorUnknown, unknown, unknown, unknown}, known[] = {
#define FERRY_ERROR_(name, number, text) {cuda##name, "cuda" #name, "hip" #name, text},
#include <cuda/detail/errors.def>
#undef FERRY_ERROR_
                                                                                   };
    for (size_t i = 0; i < LENGTH(known); i++)
        if (known[i].error == error)
            return &known[i];
    return &other;
}

cudaError_t error_keep(cudaError_t error) {
    LOG("%s: %s", describe(error)->name, last_error());
    return latest = error;
}

void error_print(void) {
    static _Atomic uint64_t printed;
    uint64_t hash = digest_of(text_span(last_error())).low;
    if (atomic_exchange(&printed, hash) != hash)
        fprintf(stderr, "ferry: %s\n", last_error());
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = latest;
    latest = cudaSuccess;
    return error;
}

cudaError_t cudaPeekAtLastError(void) {
    return latest;
}

const char *cudaGetErrorName(cudaError_t error) {
    return describe(error)->name;
}

const char *cudaGetErrorString(cudaError_t error) {
    return describe(error)->meaning;
}

const char *ferry_hip_error_name_(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "hipErrorOutOfMemory" : describe(error)->hip_name;
}
