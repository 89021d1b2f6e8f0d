// cuRAND's host API, which leads to the generators of the device at hand. docs/libraries.md
// describes it.
#ifndef FERRY_CUDA_CURAND_H
#define FERRY_CUDA_CURAND_H

#include "detail/libraries/declarations.h"

// A header of the toolkit may have brought in the toolkit's own.
#if defined(FERRY_TOOLKIT_LIBRARIES) || defined(CURAND_H_)
#include_next <curand.h>
#else
#define CURAND_H_

#define CURAND_VERSION 10309

typedef struct curandGenerator_st *curandGenerator_t;

// clang-format off
typedef enum {
    CURAND_STATUS_SUCCESS, CURAND_STATUS_VERSION_MISMATCH = 100, CURAND_STATUS_NOT_INITIALIZED,
    CURAND_STATUS_ALLOCATION_FAILED, CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_OUT_OF_RANGE,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE, CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
    CURAND_STATUS_LAUNCH_FAILURE = 201, CURAND_STATUS_PREEXISTING_FAILURE, CURAND_STATUS_INITIALIZATION_FAILED,
    CURAND_STATUS_ARCH_MISMATCH, CURAND_STATUS_INTERNAL_ERROR = 999,
} curandStatus, curandStatus_t;

typedef enum {
    CURAND_RNG_PSEUDO_DEFAULT = 100, CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A = 121,
    CURAND_RNG_PSEUDO_MTGP32 = 141, CURAND_RNG_PSEUDO_MT19937, CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
    CURAND_RNG_QUASI_DEFAULT = 200, CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32,
    CURAND_RNG_QUASI_SOBOL64, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64,
} curandRngType, curandRngType_t;

typedef enum {
    CURAND_ORDERING_PSEUDO_BEST = 100, CURAND_ORDERING_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_SEEDED,
    CURAND_ORDERING_PSEUDO_LEGACY, CURAND_ORDERING_PSEUDO_DYNAMIC, CURAND_ORDERING_QUASI_DEFAULT = 201,
} curandOrdering, curandOrdering_t;
// clang-format on

#define FERRY_ROUTINE_(name, host, ...) \
    FERRY_DECLARE_(curandStatus_t, curand##name, curand##name, __VA_ARGS__)
#include "detail/libraries/rand.def"
#undef FERRY_ROUTINE_

#endif
#endif
