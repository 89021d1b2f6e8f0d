// CUDA's half-precision reals, alone and in pairs.
#ifndef FERRY_CUDA_FP16_H
#define FERRY_CUDA_FP16_H

#include "../sycl/detail/hide_macros.h"

// Libraries test these names to see whether the header has been included.
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#ifdef __cplusplus
#include "detail/narrow_formats.h"

#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define FERRY_NO_CONVERSIONS_
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define FERRY_NO_OPERATORS_
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define FERRY_NO_PAIR_OPERATORS_
#endif

#define FERRY_FORMAT_ ferry_detail::half_format
#define FERRY_ONE_ __half
#define FERRY_TWO_ __half2
#define FERRY_RAW_ __half_raw
#define FERRY_RAW2_ __half2_raw
#define FERRY_NAME_(before, after) before##half##after
#define FERRY_OF_TWO_ __halves2half2
#include "detail/narrow_type.h"

typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#endif

#include "../sycl/detail/restore_macros.h"

#endif
