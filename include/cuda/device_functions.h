// Everything that CUDA's device code may call without including a header.
#ifndef FERRY_CUDA_DEVICE_FUNCTIONS_H
#define FERRY_CUDA_DEVICE_FUNCTIONS_H

#ifdef __CUDACC__
#include "detail/math.h"

#include "detail/atomics.h"
#include "detail/integers.h"
#include "detail/memory.h"
#include "detail/rounding.h"
#include "detail/simd.h"
#include "detail/threads.h"
#include "surface_indirect_functions.h"

// nvcc replaces a device lambda on the host by a type that has these traits. Here it stays a
// lambda.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false

// Ferry lacks some of the types that CCCL would expect from these headers.
#define CCCL_DISABLE_NVFP4_SUPPORT
#define CCCL_DISABLE_NVFP6_SUPPORT
#define CCCL_DISABLE_NVFP8_SUPPORT
#endif

#endif
