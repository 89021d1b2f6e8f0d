// HIP's names for cuFFT.
#ifndef FERRY_HIPFFT_HIPFFT_H
#define FERRY_HIPFFT_HIPFFT_H

#include "../cuda/cufft.h"
#include "../hip/hip_complex.h"
#include "../hip/hip_runtime_api.h"

typedef cufftHandle hipfftHandle;
typedef cufftResult hipfftResult;
typedef cufftResult_t hipfftResult_t;
typedef cufftType hipfftType;
typedef cufftType_t hipfftType_t;
typedef cufftReal hipfftReal;
typedef cufftDoubleReal hipfftDoubleReal;
typedef cufftComplex hipfftComplex;
typedef cufftDoubleComplex hipfftDoubleComplex;

#define HIPFFT_BACKWARD CUFFT_INVERSE
#define HIPFFT_FORWARD CUFFT_FORWARD
#define HIPFFT_C2C CUFFT_C2C
#define HIPFFT_R2C CUFFT_R2C
#define HIPFFT_C2R CUFFT_C2R
#define HIPFFT_Z2Z CUFFT_Z2Z
#define HIPFFT_D2Z CUFFT_D2Z
#define HIPFFT_Z2D CUFFT_Z2D
#define HIPFFT_SUCCESS CUFFT_SUCCESS
#define HIPFFT_INVALID_PLAN CUFFT_INVALID_PLAN
#define HIPFFT_ALLOC_FAILED CUFFT_ALLOC_FAILED
#define HIPFFT_INVALID_TYPE CUFFT_INVALID_TYPE
#define HIPFFT_INVALID_VALUE CUFFT_INVALID_VALUE
#define HIPFFT_INTERNAL_ERROR CUFFT_INTERNAL_ERROR
#define HIPFFT_EXEC_FAILED CUFFT_EXEC_FAILED
#define HIPFFT_SETUP_FAILED CUFFT_SETUP_FAILED
#define HIPFFT_INVALID_SIZE CUFFT_INVALID_SIZE
#define HIPFFT_UNALIGNED_DATA CUFFT_UNALIGNED_DATA
#define HIPFFT_INCOMPLETE_PARAMETER_LIST CUFFT_INCOMPLETE_PARAMETER_LIST
#define HIPFFT_INVALID_DEVICE CUFFT_INVALID_DEVICE
#define HIPFFT_PARSE_ERROR CUFFT_PARSE_ERROR
#define HIPFFT_NO_WORKSPACE CUFFT_NO_WORKSPACE
#define HIPFFT_NOT_IMPLEMENTED CUFFT_NOT_IMPLEMENTED
#define HIPFFT_NOT_SUPPORTED CUFFT_NOT_SUPPORTED

#define FERRY_ROUTINE_(name, host, ...) \
    FERRY_DECLARE_(cufftResult, hipfft##name, cufft##name, __VA_ARGS__)
#include "../cuda/detail/libraries/fft.def"
#undef FERRY_ROUTINE_

#endif
