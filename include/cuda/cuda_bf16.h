// CUDA's bfloat16 reals, which are the upper halves of floats, alone and in pairs.
#ifndef FERRY_CUDA_BF16_H
#define FERRY_CUDA_BF16_H

#include "../sycl/detail/hide_macros.h"

// Libraries test these names to see whether the header has been included.
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#ifdef __cplusplus
#include "cuda_fp16.h"

#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define FERRY_NO_CONVERSIONS_
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define FERRY_NO_OPERATORS_
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define FERRY_NO_PAIR_OPERATORS_
#endif

#define FERRY_FORMAT_ ferry_detail::bfloat_format
#define FERRY_ONE_ __nv_bfloat16
#define FERRY_TWO_ __nv_bfloat162
#define FERRY_RAW_ __nv_bfloat16_raw
#define FERRY_RAW2_ __nv_bfloat162_raw
#define FERRY_NAME_(before, after) before##bfloat16##after
#define FERRY_OF_TWO_ __halves2bfloat162
#include "detail/narrow_type.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#endif

#include "../sycl/detail/restore_macros.h"

#endif
