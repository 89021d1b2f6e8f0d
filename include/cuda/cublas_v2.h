// cuBLAS, which leads to the BLAS of the device at hand. docs/libraries.md describes it.
#ifndef FERRY_CUDA_CUBLAS_V2_H
#define FERRY_CUDA_CUBLAS_V2_H

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "detail/libraries/declarations.h"

// A header of the toolkit, such as cuSOLVER's, may have brought in the toolkit's own.
#if defined(FERRY_TOOLKIT_LIBRARIES) || defined(CUBLAS_API_H_)
#include_next <cublas_v2.h>
#else
#define CUBLAS_API_H_
#define CUBLAS_V2_H_

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 8
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120800

typedef struct cublasContext *cublasHandle_t;
typedef cudaDataType cublasDataType_t;

// clang-format off
#define FERRY_CUBLAS_STATUSES_(X)                                                                 \
    X(SUCCESS, 0) X(NOT_INITIALIZED, 1) X(ALLOC_FAILED, 3) X(INVALID_VALUE, 7) X(ARCH_MISMATCH, 8) \
    X(MAPPING_ERROR, 11) X(EXECUTION_FAILED, 13) X(INTERNAL_ERROR, 14) X(NOT_SUPPORTED, 15) X(LICENSE_ERROR, 16)
#define FERRY_STATUS_(name, number) CUBLAS_STATUS_##name = (number),
typedef enum { FERRY_CUBLAS_STATUSES_(FERRY_STATUS_) } cublasStatus_t;
#undef FERRY_STATUS_

typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = 2 } cublasOperation_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;

typedef enum {
    CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;

typedef enum {
    CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC,
    CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_PEDANTIC, CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC,
    CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC, CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
} cublasComputeType_t;

#define FERRY_ALGORITHMS_(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define FERRY_PLAIN_(number) CUBLAS_GEMM_ALGO##number,
#define FERRY_TENSOR_(number) CUBLAS_GEMM_ALGO##number##_TENSOR_OP,
typedef enum {
    CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1, FERRY_ALGORITHMS_(FERRY_PLAIN_)
    FERRY_PLAIN_(16) FERRY_PLAIN_(17) FERRY_PLAIN_(18) FERRY_PLAIN_(19) FERRY_PLAIN_(20) FERRY_PLAIN_(21) FERRY_PLAIN_(22) FERRY_PLAIN_(23)
    CUBLAS_GEMM_DFALT_TENSOR_OP = 99, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, FERRY_ALGORITHMS_(FERRY_TENSOR_)
} cublasGemmAlgo_t;
#undef FERRY_ALGORITHMS_
#undef FERRY_PLAIN_
#undef FERRY_TENSOR_
// clang-format on

#ifdef __cplusplus
#define FERRY_HALF_ __half
#else
#define FERRY_HALF_ void
#endif
#define FERRY_ROUTINE_(name, host, ...)                                     \
    FERRY_DECLARE_(cublasStatus_t, cublas##name, cublas##name, __VA_ARGS__) \
    FERRY_DECLARE_(cublasStatus_t, cublas##name##_v2, cublas##name, __VA_ARGS__)
#include "detail/libraries/blas.def"
#undef FERRY_ROUTINE_

#define FERRY_WIDE_
#define FERRY_ROUTINE_(name, host, ...)                                               \
    FERRY_DECLARE_(cublasStatus_t, cublas##name##_64, cublas##name##_64, __VA_ARGS__) \
    FERRY_DECLARE_(cublasStatus_t, cublas##name##_v2_64, cublas##name##_64, __VA_ARGS__)
#include "detail/libraries/blas.def"
#undef FERRY_ROUTINE_
#undef FERRY_WIDE_
#undef FERRY_HALF_

static __inline__ const char *cublasGetStatusName(cublasStatus_t status) {
#define FERRY_STATUS_(name, number) status == (number) ? "CUBLAS_STATUS_" #name:
    return FERRY_CUBLAS_STATUSES_(FERRY_STATUS_) "an unknown status";
#undef FERRY_STATUS_
}

static __inline__ const char *cublasGetStatusString(cublasStatus_t status) {
    return cublasGetStatusName(status);
}

// Copies a matrix in either direction.
static __inline__ cublasStatus_t cublasSetMatrixAsync(int64_t rows, int64_t columns, int64_t bytes,
                                                      const void *from, int64_t from_pitch,
                                                      void *to, int64_t to_pitch,
                                                      cudaStream_t stream) {
    size_t size = (size_t)bytes;
    if (rows < 0 || columns < 0 || bytes <= 0 || from_pitch <= 0 || to_pitch <= 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    // Columns without gaps are one run of bytes.
    int64_t runs = from_pitch == rows && to_pitch == rows ? 1 : columns;
    size_t run = size * (size_t)rows * (size_t)(runs == 1 ? columns : 1);
    return cudaMemcpy2DAsync(to, runs == 1 ? run : size * (size_t)to_pitch, from,
                             runs == 1 ? run : size * (size_t)from_pitch, run, (size_t)runs,
                             cudaMemcpyDefault, stream)
               ? CUBLAS_STATUS_MAPPING_ERROR
               : CUBLAS_STATUS_SUCCESS;
}

static __inline__ cublasStatus_t cublasSetMatrix(int64_t rows, int64_t columns, int64_t bytes,
                                                 const void *from, int64_t from_pitch, void *to,
                                                 int64_t to_pitch) {
    cublasStatus_t status = cublasSetMatrixAsync(rows, columns, bytes, from, from_pitch, to,
                                                 to_pitch, cudaStreamLegacy);
    return !status && cudaStreamSynchronize(cudaStreamLegacy) ? CUBLAS_STATUS_MAPPING_ERROR
                                                              : status;
}

#define cublasGetMatrix cublasSetMatrix
#define cublasGetMatrixAsync cublasSetMatrixAsync
#define cublasSetVector(...) cublasSetMatrix(1, __VA_ARGS__)
#define cublasSetVectorAsync(...) cublasSetMatrixAsync(1, __VA_ARGS__)
#define cublasGetVector cublasSetVector
#define cublasGetVectorAsync cublasSetVectorAsync
#define cublasSetMatrix_64 cublasSetMatrix
#define cublasGetMatrix_64 cublasGetMatrix
#define cublasSetMatrixAsync_64 cublasSetMatrixAsync
#define cublasGetMatrixAsync_64 cublasGetMatrixAsync
#define cublasSetVector_64 cublasSetVector
#define cublasGetVector_64 cublasGetVector
#define cublasSetVectorAsync_64 cublasSetVectorAsync
#define cublasGetVectorAsync_64 cublasGetVectorAsync

#endif
#endif
