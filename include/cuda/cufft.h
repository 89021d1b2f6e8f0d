// cuFFT, which leads to the FFT library of the device at hand. docs/libraries.md describes it.
#ifndef FERRY_CUDA_CUFFT_H
#define FERRY_CUDA_CUFFT_H

#include "detail/libraries/declarations.h"

// A header of the toolkit may have brought in the toolkit's own.
#if defined(FERRY_TOOLKIT_LIBRARIES) || defined(_CUFFT_H_)
#include_next <cufft.h>
#else
#define _CUFFT_H_
#define FERRY_CUFFT_PLANS_

#define CUFFT_VERSION 11300
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1
#define CUFFT_PLAN_NULL (-1)

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

// clang-format off
typedef enum {
    CUFFT_SUCCESS, CUFFT_INVALID_PLAN, CUFFT_ALLOC_FAILED, CUFFT_INVALID_TYPE, CUFFT_INVALID_VALUE,
    CUFFT_INTERNAL_ERROR, CUFFT_EXEC_FAILED, CUFFT_SETUP_FAILED, CUFFT_INVALID_SIZE, CUFFT_UNALIGNED_DATA,
    CUFFT_INCOMPLETE_PARAMETER_LIST, CUFFT_INVALID_DEVICE, CUFFT_PARSE_ERROR, CUFFT_NO_WORKSPACE,
    CUFFT_NOT_IMPLEMENTED, CUFFT_LICENSE_ERROR, CUFFT_NOT_SUPPORTED,
} cufftResult, cufftResult_t;

typedef enum {
    CUFFT_C2C = 0x29, CUFFT_R2C = 0x2a, CUFFT_C2R = 0x2c, CUFFT_Z2Z = 0x69, CUFFT_D2Z = 0x6a, CUFFT_Z2D = 0x6c,
} cufftType, cufftType_t;
// clang-format on

#define FERRY_ROUTINE_(name, host, ...) \
    FERRY_DECLARE_(cufftResult, cufft##name, cufft##name, __VA_ARGS__)
#include "detail/libraries/fft.def"
#undef FERRY_ROUTINE_

#endif
#endif
