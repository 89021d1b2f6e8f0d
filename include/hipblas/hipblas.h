// HIP's names for cuBLAS.
#ifndef FERRY_HIPBLAS_HIPBLAS_H
#define FERRY_HIPBLAS_HIPBLAS_H

#include "../cuda/cublas_v2.h"
#include "../hip/hip_complex.h"
#include "../hip/hip_runtime_api.h"

typedef cublasHandle_t hipblasHandle_t;
typedef cublasStatus_t hipblasStatus_t;
typedef cublasOperation_t hipblasOperation_t;
typedef cublasFillMode_t hipblasFillMode_t;
typedef cublasDiagType_t hipblasDiagType_t;
typedef cublasSideMode_t hipblasSideMode_t;
typedef cublasPointerMode_t hipblasPointerMode_t;
typedef cublasAtomicsMode_t hipblasAtomicsMode_t;
typedef cublasMath_t hipblasMath_t;
typedef cublasComputeType_t hipblasComputeType_t;
typedef cublasGemmAlgo_t hipblasGemmAlgo_t;
typedef cudaDataType hipDataType, hipblasDatatype_t;
typedef cuComplex hipblasComplex;
typedef cuDoubleComplex hipblasDoubleComplex;
typedef long long hipblasStride;
#if defined(__cplusplus) && defined(HIPBLAS_USE_HIP_HALF)
typedef __half hipblasHalf;
#else
typedef uint16_t hipblasHalf;
#endif

#define HIPBLAS_STATUS_SUCCESS CUBLAS_STATUS_SUCCESS
#define HIPBLAS_STATUS_NOT_INITIALIZED CUBLAS_STATUS_NOT_INITIALIZED
#define HIPBLAS_STATUS_ALLOC_FAILED CUBLAS_STATUS_ALLOC_FAILED
#define HIPBLAS_STATUS_INVALID_VALUE CUBLAS_STATUS_INVALID_VALUE
#define HIPBLAS_STATUS_ARCH_MISMATCH CUBLAS_STATUS_ARCH_MISMATCH
#define HIPBLAS_STATUS_MAPPING_ERROR CUBLAS_STATUS_MAPPING_ERROR
#define HIPBLAS_STATUS_EXECUTION_FAILED CUBLAS_STATUS_EXECUTION_FAILED
#define HIPBLAS_STATUS_INTERNAL_ERROR CUBLAS_STATUS_INTERNAL_ERROR
#define HIPBLAS_STATUS_NOT_SUPPORTED CUBLAS_STATUS_NOT_SUPPORTED
#define HIPBLAS_OP_N CUBLAS_OP_N
#define HIPBLAS_OP_T CUBLAS_OP_T
#define HIPBLAS_OP_C CUBLAS_OP_C
#define HIPBLAS_FILL_MODE_LOWER CUBLAS_FILL_MODE_LOWER
#define HIPBLAS_FILL_MODE_UPPER CUBLAS_FILL_MODE_UPPER
#define HIPBLAS_FILL_MODE_FULL CUBLAS_FILL_MODE_FULL
#define HIPBLAS_DIAG_NON_UNIT CUBLAS_DIAG_NON_UNIT
#define HIPBLAS_DIAG_UNIT CUBLAS_DIAG_UNIT
#define HIPBLAS_SIDE_LEFT CUBLAS_SIDE_LEFT
#define HIPBLAS_SIDE_RIGHT CUBLAS_SIDE_RIGHT
#define HIPBLAS_POINTER_MODE_HOST CUBLAS_POINTER_MODE_HOST
#define HIPBLAS_POINTER_MODE_DEVICE CUBLAS_POINTER_MODE_DEVICE
#define HIPBLAS_ATOMICS_NOT_ALLOWED CUBLAS_ATOMICS_NOT_ALLOWED
#define HIPBLAS_ATOMICS_ALLOWED CUBLAS_ATOMICS_ALLOWED
#define HIPBLAS_DEFAULT_MATH CUBLAS_DEFAULT_MATH
#define HIPBLAS_TF32_TENSOR_OP_MATH CUBLAS_TF32_TENSOR_OP_MATH
#define HIPBLAS_GEMM_DEFAULT CUBLAS_GEMM_DEFAULT
#define HIPBLAS_COMPUTE_16F CUBLAS_COMPUTE_16F
#define HIPBLAS_COMPUTE_32F CUBLAS_COMPUTE_32F
#define HIPBLAS_COMPUTE_64F CUBLAS_COMPUTE_64F
#define HIPBLAS_COMPUTE_32I CUBLAS_COMPUTE_32I
#define HIPBLAS_COMPUTE_32F_FAST_16F CUBLAS_COMPUTE_32F_FAST_16F
#define HIPBLAS_COMPUTE_32F_FAST_16BF CUBLAS_COMPUTE_32F_FAST_16BF
#define HIPBLAS_COMPUTE_32F_FAST_TF32 CUBLAS_COMPUTE_32F_FAST_TF32
#define HIP_R_16F CUDA_R_16F
#define HIP_R_32F CUDA_R_32F
#define HIP_R_64F CUDA_R_64F
#define HIP_C_32F CUDA_C_32F
#define HIP_C_64F CUDA_C_64F
#define HIP_R_8I CUDA_R_8I
#define HIP_R_32I CUDA_R_32I
#define HIP_R_16BF CUDA_R_16BF
#define HIPBLAS_R_16F CUDA_R_16F
#define HIPBLAS_R_32F CUDA_R_32F
#define HIPBLAS_R_64F CUDA_R_64F
#define HIPBLAS_C_32F CUDA_C_32F
#define HIPBLAS_C_64F CUDA_C_64F
#define HIPBLAS_R_8I CUDA_R_8I
#define HIPBLAS_R_32I CUDA_R_32I
#define HIPBLAS_R_16B CUDA_R_16BF

#define hipblasStatusToString cublasGetStatusName
#define hipblasSetMatrix cublasSetMatrix
#define hipblasGetMatrix cublasGetMatrix
#define hipblasSetMatrixAsync cublasSetMatrixAsync
#define hipblasGetMatrixAsync cublasGetMatrixAsync
#define hipblasSetVector cublasSetVector
#define hipblasGetVector cublasGetVector
#define hipblasSetVectorAsync cublasSetVectorAsync
#define hipblasGetVectorAsync cublasGetVectorAsync

#define FERRY_HALF_ hipblasHalf
#define FERRY_ROUTINE_(name, host, ...)                                      \
    FERRY_DECLARE_(cublasStatus_t, hipblas##name, cublas##name, __VA_ARGS__) \
    FERRY_DECLARE_(cublasStatus_t, hipblas##name##_v2, cublas##name, __VA_ARGS__)
#include "../cuda/detail/libraries/blas.def"
#undef FERRY_ROUTINE_

#define FERRY_WIDE_
#define FERRY_ROUTINE_(name, host, ...) \
    FERRY_DECLARE_(cublasStatus_t, hipblas##name##_64, cublas##name##_64, __VA_ARGS__)
#include "../cuda/detail/libraries/blas.def"
#undef FERRY_ROUTINE_
#undef FERRY_WIDE_
#undef FERRY_HALF_

#endif
